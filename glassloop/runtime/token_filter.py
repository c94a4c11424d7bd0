"""Hides a key in a streamed reply, also when it is split between tokens."""

from collections import defaultdict

from glassloop.config.keys import StreamedText
from glassloop.log import events as e


class TokenFilter:
    def __init__(self) -> None:
        self._streams: dict[str, tuple[StreamedText, StreamedText]] = defaultdict(
            lambda: (StreamedText(), StreamedText())
        )

    def shown(self, token: e.Token) -> e.Token:
        text, reasoning = self._streams[token.call]
        now = text.add(token.text), reasoning.add(token.reasoning)
        if now == (token.text, token.reasoning):
            return token
        return token.model_copy(update={"text": now[0], "reasoning": now[1]})

    def rest_of(self, call: str) -> e.Token | None:
        """What was held back when the call's stream ended."""
        text, reasoning = (stream.finish() for stream in self._streams.pop(call)) if call in self._streams else ("", "")
        return e.Token(call=call, text=text, reasoning=reasoning) if text or reasoning else None
