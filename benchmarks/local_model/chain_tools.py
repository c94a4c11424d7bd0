"""Made-up tools for chains.csv. Each of its questions needs one tool's result as another's argument."""

from langchain_core.tools import ToolException, tool


def look_up(table, key):
    if key.strip().lower() not in table:
        raise ToolException(f"Nothing is known of {key!r}.")
    return table[key.strip().lower()]


@tool
def find_member(name: str) -> str:
    """Get a library member's card number from their name."""
    return look_up({"ines duarte": "C-5821", "tomas berg": "C-7304"}, name)


@tool
def list_loans(card_number: str) -> str:
    """List the books on loan to a card number."""
    return look_up({"c-5821": "The Salt Orchard", "c-7304": "Winter Ferries"}, card_number)


@tool
def find_shelf(title: str) -> str:
    """Get the shelf code of a book from its title."""
    return look_up({"paper moons": "K-17", "the glass hill": "R-42"}, title)


@tool
def locate_shelf(shelf_code: str) -> str:
    """Get the name of the room that holds a shelf code."""
    return look_up({"k-17": "Heron Room", "r-42": "Juniper Room"}, shelf_code)
