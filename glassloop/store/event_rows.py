"""An event's JSON as the body of its row, with what is large in it kept as attachments."""

from collections.abc import Sequence

from . import attachments
from .attachments import NewAttachments
from .database import Read
from .large_values import put_back, references_in, take_out

SHORTEST_ATTACHED = 1024  # characters of a string
LONGEST_BODY = 4096
WHOLLY_ATTACHED = "@"  # and then a reference: an event that is large though none of its strings is

# The same event again changes nothing. Another in its place breaks NOT NULL, which stops a copy that lost its lock.
ADD_EVENT = """INSERT INTO events VALUES (?, ?, ?, ?, ?) ON CONFLICT (conversation, turn, seq)
               DO UPDATE SET body = CASE WHEN events.body = excluded.body THEN events.body END"""


def packed(event: str, new: NewAttachments) -> str:
    body = take_out(event, lambda value: new.add(value.encode()), SHORTEST_ATTACHED)
    return body if len(body) <= LONGEST_BODY else WHOLLY_ATTACHED + new.add(body.encode())


def unpacked(read: Read, bodies: Sequence[str]) -> list[str]:
    """Raises `ValueError` if an attachment is missing or damaged."""
    whole = attachments.load(read, (body[1:] for body in bodies if body.startswith(WHOLLY_ATTACHED)))
    events = [whole[body[1:]].decode() if body.startswith(WHOLLY_ATTACHED) else body for body in bodies]
    values = attachments.load(read, (reference for event in events for reference in references_in(event)))
    return [put_back(event, lambda reference: values[reference].decode()) for event in events] if values else events
