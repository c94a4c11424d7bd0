"""Web search through `ddgs`, which needs no key."""

from langchain_core.tools import ToolException, tool


@tool(parse_docstring=True)
def web_search(query: str) -> str:
    """Search the web for the latest news.

    Args:
        query: What to search for.
    """
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException

    if not query.strip():
        raise ToolException("The query is empty. Say what to search for.")
    try:
        hits = DDGS().text(query, max_results=3)
    except TimeoutException as error:
        raise TimeoutError("The search engines did not answer in time.") from error
    except DDGSException as error:
        if str(error) == "No results found.":  # An engine that turns us away looks just the same.
            raise ToolException("The search found nothing, or was blocked. Try other words.") from error
        raise ConnectionError("The search engines cannot be reached. This machine may be offline.") from error
    return "\n\n".join(f"{hit['title']} ({hit['href']})\n{hit['body']}" for hit in hits)
