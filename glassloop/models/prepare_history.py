"""Shapes a history for one request. The state itself is never changed."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence, Set
from itertools import takewhile, zip_longest

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.messages.utils import count_tokens_approximately

from glassloop.log.find_attachments import Block, File, file_in, files_in, notes_on
from glassloop.log.to_json import text_of

from .images import PLAIN, ImageRules, fitted
from .workarounds import (
    DROP_EARLIER_FILES,
    DROP_IMAGES,
    DROP_NEW_IMAGES,
    DROP_PDFS,
    DROP_REASONING,
    DROP_UNANSWERED,
    PLAIN_IMAGES,
    SHORT_IDS,
    Workaround,
    used_for,
)

TURNS_AT_A_TIME = 4  # turns are dropped in groups, since servers cache the start of a prompt while it stays the same
NO_ANSWER = "(No answer was given.)"
LEFT_OUT = "\n[{} was attached here, but you cannot read it.]"
SENDABLE = {"image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"}
TOKENS_FOR_A_FILE = 1000  # a guess; if it is too low, the server's refusal corrects it
TOOL_IMAGES = "tool-images"  # the id of the message that carries them


def size_of(messages: Sequence[BaseMessage]) -> int:
    """An estimate in tokens. LangChain's four characters to a token hold for English; other scripts take more."""
    files = sum(len(files_in(message.content)) for message in messages)
    if files:  # LangChain would count a PDF's base64
        messages = [_with_files(message, lambda file: None) for message in messages]
    texts = (text for message in messages if not (text := message.text).isascii())
    other_scripts = sum(len(text.encode(errors="replace")) - len(text) for text in texts) // 3
    return count_tokens_approximately(messages) + other_scripts + files * TOKENS_FOR_A_FILE


def trim(messages: Sequence[BaseMessage], budget: int) -> tuple[list[BaseMessage], int]:
    """Drops the oldest turns, whole, until the rest fits. The newest turn always stays. Also gives how many went."""
    starts = [place for place, message in enumerate(messages) if isinstance(message, HumanMessage)]
    excess, dropped = size_of(messages) - budget, 0
    while excess > 0 and dropped < len(starts) - 1:
        excess -= size_of(messages[starts[dropped] : starts[dropped + 1]])
        dropped += 1
    if not dropped:
        return list(messages), 0
    rounded = -(-dropped // TURNS_AT_A_TIME) * TURNS_AT_A_TIME
    if rounded <= len(starts) - TURNS_AT_A_TIME:
        dropped = rounded
    system = [message for message in messages[: starts[dropped]] if isinstance(message, SystemMessage)]
    return [*system, *messages[starts[dropped] :]], dropped


def acceptable(
    messages: Sequence[BaseMessage], origin: str, workarounds: Set[Workaround] = frozenset()
) -> list[BaseMessage]:
    """No empty messages, roles that alternate, and nothing that this server has refused or would not understand."""
    sent: list[BaseMessage] = []
    short_ids = SHORT_IDS in workarounds
    for message in _with_tool_images_apart(_without_refused(messages, origin, workarounds)):
        message = _with_notes(_with_valid_ids(message, origin, short_ids))
        if isinstance(message, HumanMessage) and sent:
            if isinstance(sent[-1], HumanMessage):
                message = _joined(sent.pop(), message)
            elif isinstance(sent[-1], ToolMessage) and message.id != TOOL_IMAGES:
                sent.append(AIMessage(NO_ANSWER))
        elif _is_empty(message):
            continue
        sent.append(message)
    return sent


def left_out(messages: Sequence[BaseMessage], workarounds: Set[Workaround]) -> list[str]:
    """Names the files that the model is shown none of, among those that came since its last reply."""
    newest = takewhile(lambda message: not isinstance(message, AIMessage), reversed(messages))
    files = [file for message in newest for file in files_in(message.content)]
    dropped = (file for file in files if not _as_sent(file, workarounds))
    return list(dict.fromkeys(file.name or "an image from a tool" for file in dropped))


def with_images_for(rules: ImageRules, messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """For a provider whose rules are known. It is left to judge an image that we cannot read."""

    def for_it(file: File) -> File:
        return (fitted(file, rules) if file.is_image else None) or file

    return [_with_files(message, for_it) for message in messages]


def _as_sent(file: File, workarounds: Set[Workaround]) -> File | None:
    """None if it is left out."""
    if not file.is_image:
        return None if DROP_PDFS in workarounds else file
    if workarounds & {DROP_IMAGES, DROP_NEW_IMAGES}:
        return None
    return fitted(file, PLAIN) if PLAIN_IMAGES in workarounds else file


def _without_refused(messages: Sequence[BaseMessage], origin: str, workarounds: Set[Workaround]) -> list[BaseMessage]:
    """Goes from the newest message back, since what a reply needed left out stays left out before that reply."""
    kept: list[BaseMessage] = []
    dropping = set(workarounds)
    in_unanswered = False

    def as_sent(file: File) -> File | None:
        return _as_sent(file, dropping) if file.mime_type in SENDABLE else None

    for message in reversed(messages):
        if in_unanswered:
            if not (isinstance(message, SystemMessage) or (isinstance(message, AIMessage) and not message.tool_calls)):
                continue
            in_unanswered = False
        noted = used_for(message, origin)
        if message.response_metadata.get("origin") == origin:  # so this server has accepted all that came before
            dropping.discard(DROP_NEW_IMAGES)
        if isinstance(message, AIMessage) and (DROP_REASONING in dropping or not _can_go_back(message, origin)):
            message = _without_reasoning(message)
        kept.append(_with_files(message, as_sent))
        dropping |= noted
        if DROP_EARLIER_FILES in dropping and isinstance(message, HumanMessage):
            dropping |= {DROP_IMAGES, DROP_PDFS}
        if DROP_UNANSWERED in dropping and isinstance(message, HumanMessage):
            dropping.remove(DROP_UNANSWERED)
            in_unanswered = True
    return kept[::-1]


def _with_files(message: BaseMessage, as_sent: Callable[[File], File | None]) -> BaseMessage:
    """A file that is left out gets a note in its place, or the model would answer as if it had seen the file."""

    def changed(block: str | Block) -> str | Block:
        if not (file := file_in(block)) or (sent := as_sent(file)) == file:
            return block
        return sent.block() if sent else {"type": "text", "text": LEFT_OUT.format(file.name or "An image")}

    if isinstance(message.content, str) or (blocks := list(map(changed, message.content))) == message.content:
        return message
    return message.model_copy(update={"content": blocks if files_in(blocks) else text_of(blocks)})


def _with_notes(message: BaseMessage) -> BaseMessage:
    """Tells the model what an attachment lost, such as its other pages."""
    notes = [{"type": "text", "text": f"\n[{note}]"} for note in notes_on(message.content)]
    return message.model_copy(update={"content": [*message.content, *notes]}) if notes else message


def _with_tool_images_apart(messages: list[BaseMessage]) -> Iterator[BaseMessage]:
    """Most servers take only text in a tool's result, so its images follow the results as a message from the user."""
    images: list[str | Block] = []
    for message, following in zip_longest(messages, messages[1:]):
        if isinstance(message, ToolMessage) and (files := files_in(message.content)):
            images += [{"type": "text", "text": f"From the tool {message.name}:"}, *(file.block() for file in files)]
            message = message.model_copy(update={"content": message.text})
        elif isinstance(message, HumanMessage) and isinstance(message.content, list) and not files_in(message.content):
            message = HumanMessage(message.text)  # some servers take no blocks at all
        yield message
        if images and not isinstance(following, ToolMessage):
            yield HumanMessage(images, id=TOOL_IMAGES)
            images = []


def _joined(first: BaseMessage, second: BaseMessage) -> HumanMessage:
    text = f"{first.text}\n\n{second.text}"
    files = [file.block() for file in (*files_in(first.content), *files_in(second.content))]
    return HumanMessage([{"type": "text", "text": text}, *files] if files else text)


def _can_go_back(message: AIMessage, origin: str) -> bool:
    """Whether the message can be sent as it came, with its reasoning and signatures."""
    if message.response_metadata.get("origin") != origin:
        return False
    # If the stream broke off before a thinking block's signature, Anthropic would refuse that block for ever.
    blocks = message.content if origin == "anthropic" and isinstance(message.content, list) else []
    return not any(isinstance(b, dict) and b.get("type") == "thinking" and not b.get("signature") for b in blocks)


def _without_reasoning(message: AIMessage) -> AIMessage:
    only_text = isinstance(message.content, str) and not message.additional_kwargs and not message.name
    if only_text and "output_version" not in message.response_metadata and not message.invalid_tool_calls:
        return message
    return AIMessage(message.text, tool_calls=message.tool_calls)


def _with_valid_ids(message: BaseMessage, origin: str, short: bool) -> BaseMessage:
    if isinstance(message, ToolMessage):
        call_id = _valid_id(message.tool_call_id, origin, short)
        return message if call_id == message.tool_call_id else message.model_copy(update={"tool_call_id": call_id})
    if isinstance(message, AIMessage) and message.tool_calls:
        calls = [{**call, "id": _valid_id(call["id"] or "", origin, short)} for call in message.tool_calls]
        return message if calls == message.tool_calls else message.model_copy(update={"tool_calls": calls})
    return message


def _valid_id(call_id: str, origin: str, short: bool) -> str:
    """Some models make ids such as `functions.add:0` and want them back, but the big providers are stricter."""
    if short and not re.fullmatch(r"[a-zA-Z0-9]{9}", call_id):
        return hashlib.sha256(call_id.encode()).hexdigest()[:9]
    if origin == "anthropic":
        return re.sub(r"[.:]", "_", call_id)
    return call_id[-40:] if origin.startswith("api.openai.com ") else call_id


def _is_empty(message: BaseMessage) -> bool:
    if isinstance(message, AIMessage):
        return not (message.tool_calls or message.text.strip())
    return isinstance(message, SystemMessage) and not message.text.strip()
