"""Folds a turn's events into what every view shows. A live run, a past one and a replay all come through here."""

from collections.abc import Iterable

from . import events as e
from . import outside_calls
from .decisions import AnsweredQuestion, Decisions
from .delta import added
from .edges_taken import Trail
from .find_attachments import content_of
from .shape import Shape
from .to_json import Message, messages_of, state_of, text_of, to_json
from .turn_parts import GraphRun, Reply, Step, ToolCall


class Turn:
    def __init__(self, number: int, events: Iterable[e.Event]) -> None:
        start, *rest = events
        if not isinstance(start, e.TurnStarted):
            raise ValueError(f"turn {number + 1} does not begin with its question")
        self.number, self.start = number, start
        self.question, self.setup = start.question, start.setup
        self.events: list[e.Event] = [start]  # those that are stored
        self.trail = Trail(Shape())
        self.steps: dict[str, Step] = {}
        self.replies: list[Reply] = []
        self.tool_calls: dict[str, ToolCall] = {}
        self.carried_over: list[ToolCall] = []  # of a retry: calls that the model asked for in an earlier attempt
        self._edited_calls: set[str] = set()  # their ids, if they were edited before they started
        self.waiting: e.Waiting | None = None
        self.pause: e.TurnPaused | None = None
        self.end: e.TurnEnded | None = None
        self.edited_question = ""
        self._question_id: str | None = None
        self.refusal = ""  # of the last edit
        self.decisions = Decisions()
        self.model_calls: dict[str, Reply] = {}
        self.children: list[Step | GraphRun | ToolCall] = []  # the top of the tree
        self.graphs: dict[str, GraphRun] = {}
        self.notices: list[str] = []
        self.incomplete = False  # the recorder missed something, so no view may claim that this is all
        self._has_state = False  # of its own, after the seed
        self.labels: list[e.RunLabelled] = []  # one for each run: the first, and each resume
        self.outside_calls: dict[str, outside_calls.OutsideCall] = {}  # at any depth, in the order of their starts
        self._replies_by_id: dict[str, Reply] = {}
        # By a step's or a graph's id, and the call's. Some models give the same id to calls in different sub-agents.
        self._calls_in: dict[tuple[str, str], ToolCall] = {}
        self._last_asked: dict[str, dict[str, ToolCall]] = {}  # by graph, and then by name and arguments
        for event in rest:
            self.apply(event)

    @property
    def running(self) -> bool:
        return not (self.end or self.pause)

    @property
    def held(self) -> list[Step]:
        return [step for step in self.steps.values() if step.status == "held"]

    @property
    def pause_id(self) -> str:
        """Names the pause or the hold that waits for the user, and is empty if none does."""
        return self.decisions.pause_id

    @property
    def answers(self) -> list[AnsweredQuestion]:
        return self.decisions.answers

    @property
    def answered(self) -> bool:
        return self.end is not None and self.end.outcome == "answered"

    @property
    def withholds_text(self) -> bool:
        """Middleware may yet replace the answer."""
        return self.start.holds_answers and not self.answered

    @property
    def transcript(self) -> list[Reply]:
        replies = [reply for reply in self.replies if not (reply.hidden or reply.in_tool)]
        if self.answered and any(
            reply.in_state for reply in replies
        ):  # the rest were drafts, or for the graph's own use
            return [reply for reply in replies if reply.in_state or reply.calls]
        return replies

    @property
    def answer(self) -> str:
        if self.end and self.end.answer:
            return text_of(self.end.answer["content"])
        replies = self.transcript
        return replies[-1].text if replies and not self.withholds_text else ""

    @property
    def tokens(self) -> tuple[int, int]:
        return sum(reply.tokens[0] for reply in self.replies), sum(reply.tokens[1] for reply in self.replies)

    def apply(self, event: e.Event) -> None:
        self.waiting = None
        if type(event) not in e.FLEETING:
            self.events.append(event)
            self.decisions.apply(self, event)
        match event:
            case e.Token() if event.call in self.model_calls:  # first, as nearly every event is one
                self._in_model_call(self.model_calls[event.call], event)
            case e.Waiting() if event.text:
                self.waiting = event
            case e.GraphBuilt():
                self.trail.declare(event.shape)
            case e.Notice():
                self.notices.append(event.text)
                self.incomplete |= event.incomplete
            case e.RunLabelled():
                self.labels.append(event)
            case e.TurnPaused():
                self.pause = event
                for step in self.steps.values():
                    step.status = "paused" if step.open else step.status
                for call in self._calls_in.values():  # before format 3, no event said that a tool had paused
                    call.pause(event.at)
            case e.TurnResumed():
                self.pause = None
            case e.TurnEnded():
                self._end(event)
            case e.StateChanged(inside=""):
                self._see_state(event)
            case e.Edited():
                self._edit(event)
            case e.EditRefused():
                self.refusal = event.reason
            case e.StepStarted():
                self._start_step(event)
            case e.GraphStarted():
                self._start_graph(event)
            case e.GraphFinished() if graph := self.graphs.get(event.graph):
                graph.status, graph.ended = event.status, event.at
                if event.status == "done":
                    self.trail.leave(graph.id)
            case e.ModelStarted():
                self._start_model_call(event)
            case e.ToolStarted():
                self._start_tool(event)
            case e.HttpSent() | e.RetrievalStarted() | e.EmbeddingStarted():
                self._start_outside_call(event)
            case e.HttpReceived() | e.HttpFailed() | e.RetrievalFinished() | e.EmbeddingFinished() if (
                event.call in self.outside_calls
            ):
                outside_calls.finish(self.outside_calls[event.call], event)
            case e.StepRetried() | e.Routed() | e.StepFinished() | e.Held() | e.Released():
                if event.step in self.steps:
                    self._in_step(self.steps[event.step], event)
            case e.Noted() | e.StepInput() | e.MemoryUsed() if event.step in self.steps:
                self._in_step(self.steps[event.step], event)
            case e.Retrying() | e.ToolFinished() | e.ToolPaused() | e.ToolCrashed() if event.call in self.tool_calls:
                where = "" if isinstance(event, e.Retrying) else event.step
                in_step = self._calls_in.get((where, event.call)) if where else None
                self._in_tool_call(in_step or self.tool_calls[event.call], event)
            case _ if reply := self.model_calls.get(getattr(event, "call", "")):
                self._in_model_call(reply, event)

    def _start_step(self, event: e.StepStarted) -> None:
        if step := self.steps.get(event.step):  # a resumed or retried graph starts its steps again
            if step.open or step.status == "failed":
                step.status, step.started, step.ended, step.error = "active", event.at, 0, ""
            return
        step = Step(event.step, event.node, event.parent, event.at, graph=event.graph, caller=event.caller)
        above = self.steps.get(event.caller) or self.graphs.get(event.graph) or self.steps.get(event.parent) or self
        above.children.append(step)
        self.steps[event.step] = step
        if event.node not in self.trail.shape.entrypoints:
            self.trail.enter(step)

    def _start_graph(self, event: e.GraphStarted) -> None:
        if graph := self.graphs.get(event.graph):
            graph.status, graph.started, graph.ended = "active", event.at, 0
            return
        graph = GraphRun(event.graph, event.name, event.step, self._is_in_tool(event), event.at)
        (self._around(event) or self).children.append(graph)
        self.graphs[event.graph] = graph
        if event.tool:
            self.trail.enter_sub_agent(event.node)

    def _start_model_call(self, event: e.ModelStarted) -> None:
        reply = Reply(event.call, event.hidden, event.at, step=event.step, in_tool=self._is_in_tool(event))
        reply.structured, reply.embedding, reply.within = event.structured, event.embedding, event.within
        self.model_calls[event.call] = reply
        self.replies.append(reply)
        if above := self._around(event):
            above.children.append(reply)
        if event.step in self.steps:
            self.steps[event.step].replies.append(reply)

    def _start_outside_call(self, event: outside_calls.Start) -> None:
        outer = self.outside_calls.get(event.within)
        call = self.outside_calls[event.call] = outside_calls.begin(event)
        if isinstance(outer, outside_calls.Retrieval | outside_calls.Embedding):
            outer.inner.append(call)
        elif above := self._around(event) or self.steps.get(event.step):
            above.outside_calls.append(call)

    def _around(
        self, event: e.GraphStarted | e.ModelStarted | e.ToolStarted | outside_calls.Start
    ) -> ToolCall | Step | None:
        return self._calls_in.get((event.step, event.tool)) if event.tool else self.steps.get(event.step)

    def _is_in_tool(self, event: e.GraphStarted | e.ModelStarted) -> bool:
        graph = self.graphs.get(self._graph_of(event.step))
        return bool(event.tool or (graph and graph.in_tool))

    def _graph_of(self, step: str) -> str:
        return self.steps[step].graph if step in self.steps else ""

    def _in_step(self, step: Step, event: e.Event) -> None:
        match event:
            case e.StepRetried():
                step.retries.append(event.reason)
            case e.Routed():
                step.routes.append(event)
            case e.Noted():
                step.notes.append(event)
            case e.StepInput():
                step.input = event
            case e.MemoryUsed():
                step.memories.append(event)
                if call := self._calls_in.get((step.id, event.tool)):
                    call.memories.append(event)
            case e.Held(briefly=False):
                step.status = "held"
            case e.Released():  # the wait is no part of the step's time
                step.status, step.started, self.refusal = "active", event.at, ""
            case e.StepFinished() if step.open:
                step.status, step.ended, step.error = event.status, event.at, event.error
                step.writes, step.cached = event.writes, event.cached
                if event.status == "done":
                    self.trail.leave(step.id)
                if step.graph and isinstance(step.writes, dict):  # its results never reach the turn's own state
                    for message in messages_of(step.writes):
                        call = self._calls_in.get((step.graph, message.get("tool_call_id", "")))
                        if call and call.status in ("asked", "crashed"):
                            call.answer(message)

    def _in_model_call(self, reply: Reply, event: e.Event) -> None:
        match event:
            case e.Token():
                reply.first_token = reply.first_token or event.at
                reply.text += event.text
                reply.reasoning += event.reasoning
            case e.RequestSent():
                reply.replayed = event.replayed
            case e.ReplyReceived():
                reply.received.append(event)
            case e.HttpFailed():
                reply.failures.append(event)
            case e.Trimmed():
                reply.trimmed = event.turns
            case e.Repaired():
                reply.repaired = event
            case e.Retrying():
                reply.retries.append(event)
                if event.wait:
                    reply.text, reply.reasoning, reply.first_token = "", "", 0
            case e.ModelCutOff():
                reply.text, reply.reasoning = event.text, event.reasoning
                reply.cut_off, reply.ended = event.reason, event.at
            case e.ModelReplied():
                reply.original, reply.ended, reply.first_token = event.message, event.at, event.first_token or 0
                reply.repeats_tokens = event.repeats_tokens
                self._take(reply, event.message)

    def _start_tool(self, event: e.ToolStarted) -> None:
        graph = self._graph_of(event.step)
        call = self._calls_in.get((event.step, event.call)) or self._calls_in.get((graph, event.call))
        if not call:  # a model in another graph asked for it, or none did
            other = self.tool_calls.get(event.call)
            call = other if other and not other.started else ToolCall(event.call, event.name, event.args)
            self._calls_in[graph, call.id] = self.tool_calls[call.id] = call
            if self.start.retry and not (self.replies or event.tool):
                call.edited = call.id in self._edited_calls
                self.carried_over.append(call)
        self._calls_in[event.step, call.id] = call
        call.start(event.at)
        if not (event.inferred and call.edited):
            call.edited, call.args = call.edited or call.args != event.args, event.args
        call.name = event.name
        step = self.steps.get(event.step)
        if step and not any(other is call for other in step.tool_calls):
            step.tool_calls.append(call)
            above = self._around(event)
            (above if above and above is not call else step).children.append(call)

    def _in_tool_call(self, call: ToolCall, event: e.Event) -> None:
        match event:
            case e.Retrying():
                call.retries.append(event)
            case e.ToolPaused():
                call.pause(event.at)
            case e.ToolCrashed():
                call.status, call.error, call.ended = "crashed", event.error, event.at
            case e.ToolFinished():
                call.answer(event.message)
                call.ended, call.cut_from, call.replayed = event.at, event.cut_from, event.replayed

    def _take(self, reply: Reply, message: Message) -> None:
        reply.hold(message)
        if message.get("id"):
            self._replies_by_id.setdefault(str(message["id"]), reply)
        if reply.structured and (calls := message.get("tool_calls")):  # nothing is meant to run
            reply.text = reply.text or to_json(calls[0].get("args"))
            return
        known = {call.id: call for call in reply.calls}
        reply.calls = [
            known.get(str(call.get("id"))) or ToolCall(str(call.get("id")), str(call.get("name")), call.get("args"))
            for call in message.get("tool_calls", [])
        ]
        if reply.calls and not known:
            self._link_to_same_calls(reply)
        places = {reply.step, self._graph_of(reply.step)}
        if reply.in_state:
            places.add("")  # the turn's own graph
        for call in reply.calls:
            self.tool_calls[call.id] = call
            for place in places:
                self._calls_in[place, call.id] = call

    def _link_to_same_calls(self, reply: Reply) -> None:
        """A model that is stuck asks again for what it asked for in its last reply, or earlier in this one."""
        graph, asked = self._graph_of(reply.step), dict[str, ToolCall]()
        for call in reply.calls:
            what = to_json([call.name, sorted(call.args.items()) if isinstance(call.args, dict) else call.args])
            call.same_before = asked.get(what) or self._last_asked.get(graph, {}).get(what)
            asked[what] = call
        self._last_asked[graph] = asked

    def _see_state(self, event: e.StateChanged) -> None:
        messages = messages_of(state_of(added(event.delta)))
        history = 0  # A program may pass its whole history as input. What precedes the question is not of this turn.
        if not (event.seed or self._has_state):
            self._has_state = True
            history = max((place for place, each in enumerate(messages) if each["type"] == "human"), default=0)
        question = content_of(self.question, self.start.attachments)
        for message in messages[history:]:
            if message["type"] == "human" and message["content"] == question:
                self._question_id = message.get("id")
            elif not event.seed:
                self._see(message, new=message.get("id") not in event.revised)

    def _see(self, message: Message, new: bool) -> None:
        """A message reached the state. Usually a model call or a tool call has already told us of it."""
        if message["type"] == "tool" and (call := message.get("tool_call_id", "")) in self.tool_calls:
            (self._calls_in.get(("", call)) or self.tool_calls[call]).answer(message)
        elif message["type"] == "ai":
            reply = self._reply_with(message.get("id"))
            if not reply and new:
                text = text_of(message["content"])
                reply = next((r for r in self.replies if r.message and not r.in_state and r.text == text), None)
                if not reply:
                    self.replies.append(reply := Reply())
            if reply:
                reply.in_state, reply.hidden, reply.in_tool = True, False, False
                self._take(reply, message)

    def _reply_with(self, message_id: str | None) -> Reply | None:
        return self._replies_by_id.get(str(message_id)) if message_id else None

    def _edit(self, event: e.Edited) -> None:
        if event.part == "channel":
            return
        if event.part == "arguments":
            self._edited_calls.add(event.target)
        if event.target == self._question_id:
            self.edited_question = str(event.value)
        elif (call := self.tool_calls.get(event.target)) and event.part != "result":
            call.args, call.edited = event.value, True
        elif (reply := self._reply_with(event.target)) and reply.message:
            reply.hold(reply.message | {"content": event.value})
        for call in self.tool_calls.values():
            if event.target == (call.id if event.part == "result" else (call.message or {}).get("id")):
                call.message, call.result_edited = call.message and call.message | {"content": event.value}, True

    def _end(self, event: e.TurnEnded) -> None:
        self.end, self.pause = event, None
        failed = self.steps.get(event.step)
        while failed and failed.open:
            failed.status, failed.ended = "failed", event.at
            failed = self.steps.get(failed.parent)
        for step in self.steps.values():
            if step.open:
                was_left = step.graph in self.graphs and self.graphs[step.graph].status == "stopped"
                step.status, step.ended = (
                    "done" if self.answered and not was_left else "stopped",
                    step.ended or event.at,
                )
        for graph in self.graphs.values():
            if graph.status in ("active", "paused"):
                graph.status, graph.ended = "done" if self.answered else "stopped", graph.ended or event.at
        for call in self._calls_in.values():
            if call.status in ("asked", "running", "paused"):
                call.status = "not run" if call.status == "asked" else "unknown"
        if self.answered:
            self.trail.leave("")
        for removed in filter(None, map(self._reply_with, event.removed)):
            removed.in_state = False
        if event.answer:
            self._see_answer(event.answer)

    def _see_answer(self, answer: Message) -> None:
        """It may be a tool's result, or a message that the graph keeps as a plain dict. It is shown as a reply too."""
        if self._reply_with(answer.get("id")):
            return
        text = text_of(answer["content"])
        reply = next((r for r in reversed(self.transcript) if r.text == text and not r.calls), None)
        if not reply:
            self.replies.append(reply := Reply())
            reply.hold({"type": "ai", "content": answer["content"]})
        reply.in_state = True
