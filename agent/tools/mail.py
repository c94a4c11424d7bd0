"""An email tool that is safe to try: it writes a file and sends nothing."""

import re
from datetime import datetime
from email.message import EmailMessage
from email.policy import SMTP
from pathlib import Path
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import ToolException, tool

ADDRESS = re.compile(r"[\w+'-]+(\.[\w+'-]+)*@[\w-]+(\.[\w-]+)+", re.ASCII)


@tool(parse_docstring=True)
def send_email(to: str, subject: str, body: str, config: RunnableConfig) -> str:
    """Send an email.

    Args:
        to: The recipient's email address.
        subject: The subject line.
        body: The message.
    """
    # LangChain fills in `config`. It is not in the schema, so the model cannot choose the folder.
    outbox = Path(config["configurable"]["outbox"])
    if not all(ADDRESS.fullmatch(address.strip()) for address in to.split(",")):
        raise ToolException(f"{to!r} is not an email address. Ask the user for the address.")
    # A line break would start a new header, and an encoded word (=?...?=) can hide one.
    if "".join(subject.splitlines()) != subject or "=?" in subject:
        raise ToolException("The subject must be one line of plain text. Move the rest to the body.")

    now = datetime.now().astimezone()
    message = EmailMessage(SMTP)
    message["From"] = "glassloop@localhost"
    message["To"] = ", ".join(address.strip() for address in to.split(","))
    message["Subject"] = subject
    message["Date"] = now
    message.set_content(body)

    name = f"{now:%Y%m%d-%H%M%S}-{uuid4().hex[:6]}.eml"
    try:
        outbox.mkdir(parents=True, exist_ok=True)
        (outbox / name).write_bytes(message.as_bytes())
    except OSError as error:
        raise ToolException(f"The outbox cannot be written: {error.strerror}. Tell the user.") from error
    return f"The email to {message['To']} is saved in the outbox. Nothing left this machine."


send_email.metadata = {"side_effects": True}
