"""The turns on show in the chat, as the blocks of one live region."""

from glassloop.config.agents import AGENTS, title_of
from glassloop.log.turn import Turn
from glassloop.web import safe_html
from glassloop.web.transcript import Transcript

from .scene import Scene
from .versions import Controls


class ChatLog:
    def __init__(self, scene: Scene, welcome: str) -> None:
        self._scene, self._welcome = scene, welcome
        self._controls = Controls(scene)
        self._last: Transcript | None = None
        self._earlier: tuple[object, dict[str, str]] | None = None
        scene.earlier  # noqa: B018 (a damaged turn must fail in the script, which offers a way out)

    def blocks(self) -> dict[str, str]:
        scene, view = self._scene, self._scene.view
        scrubbing = view.moment is not None
        if not (turn := scene.focus if scrubbing else scene.newest):
            return {"welcome": self._welcome}
        if view.editing is not None:
            return self._before(view.editing)
        if not self._last or self._last.turn is not turn:
            self._last = Transcript(turn)
        blocks = self._before(turn.number) | self._controls.blocks(self._last, last=not scrubbing)
        if not (scrubbing or view.recording_since) and (prompt := self._next_prompt(turn)):
            blocks["next"] = safe_html.button(
                f"Next: {safe_html.escape(prompt)}", "ask", {"question": prompt, "turn": turn.number + 1}
            )
        return blocks

    def _before(self, number: int) -> dict[str, str]:
        view = self._scene.view
        if not self._earlier or self._earlier[0] != (number, view.turn):
            earlier = {place: turn for place, turn in self._scene.earlier.items() if place < number}
            # The page scrolls to the end whenever `data-view` changes.
            blocks = {"view": f'<i data-view="{safe_html.attribute([view.id, number])}"></i>'}
            if min(earlier, default=0):
                blocks["earlier"] = safe_html.button("Show earlier turns", "earlier")
            for transcript in earlier.values():
                blocks |= self._controls.blocks(transcript)
            self._earlier = (number, view.turn), blocks
        return self._earlier[1]

    def _next_prompt(self, turn: Turn) -> str:
        """A recipe's effect may take several turns to show."""
        agent = self._scene.chosen_setup.agent
        prompts = AGENTS[agent].prompts if turn.end and title_of(turn.setup) == AGENTS[agent].title else ()
        return (
            prompts[turn.number + 1] if turn.number + 1 < len(prompts) and turn.question == prompts[turn.number] else ""
        )
