"""Notices a reply that has fallen into a loop. At temperature 0 a small model does not get out of one."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from langchain_core.outputs import ChatGenerationChunk

LOOPED = "repeated_itself"  # our own reason for a reply's end

TIMES = 3
SHORTEST_LOOP = 160  # characters in all the repeats together, so that "ha ha ha" is no loop
SHORTEST_LOOP_WITHOUT_WORDS = 400  # a table's rule and a number's zeros may be long
LONGEST_PASSAGE = 600
LIST_NUMBER = re.compile(r"^ *\d+[.)] ", re.MULTILINE)


def until_it_loops(chunks: Iterator["ChatGenerationChunk"]) -> Iterator["ChatGenerationChunk"]:
    """Dropping the rest closes the connection, and llama.cpp then stops writing."""
    said = ""
    for chunk in chunks:
        calls = getattr(chunk.message, "tool_call_chunks", [])
        said += chunk.text + "".join((call["name"] or "") + (call["args"] or "") for call in calls)
        if repeats_itself(said):
            yield chunk.model_copy(update={"generation_info": {"finish_reason": LOOPED}})
            return
        yield chunk


def repeats_itself(text: str) -> bool:
    """Whether the text ends in one passage, said several times over. The numbers of a list do not count."""
    text = LIST_NUMBER.sub("", text[-2 * TIMES * LONGEST_PASSAGE :])
    for length in range(1, min(LONGEST_PASSAGE, len(text) // TIMES) + 1):
        passage = text[-length:]
        if text.endswith(passage * TIMES):
            span = SHORTEST_LOOP if any(map(str.isalpha, passage)) else SHORTEST_LOOP_WITHOUT_WORDS
            if text.endswith((passage * (span // length + 1))[-span:]):
                return True
    return False
