"""Export and import."""


def export_buttons(conversation: str) -> None:
    pass


def import_form() -> None:
    pass
