"""Works out when each replayed call is to end: in which order, among those that were under way at the same time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from glassloop.log import events as e
from glassloop.record.finishing_order import CallKey, call_ended_by
from glassloop.record.tape import Timing

from .parts import RecordedPart, RecordedToolCall

SLACK = 5  # seconds that a replay may take longer than the recorded run did

Ends = dict[RecordedPart, int]  # in the order of the calls' starts, the place of each one's end


def set_timings(events: Sequence[e.Event], answered: Sequence[RecordedPart]) -> None:
    """`answered` are the calls that a replay gives a recorded outcome. Each run between two pauses counts alone."""
    for run in _runs(events):
        calls = sorted((call for call in answered if call.place in run), key=lambda call: call.place)
        longest_wait = max(0, events[run.stop].at - events[run.start].at) + SLACK
        ends = _ends(events, run, [call for call in calls if not call.cancelled])
        step_ends = {event.step: place for place in run if isinstance(event := events[place], e.StepFinished)}
        late = {call for call, end in ends.items() if call.place < step_ends.get(call.step, end) < end}
        # A reply that nobody read is closed only after its step, and takes no part in the order.
        unread = {call for call in late if not _is_whole(events[ends[call]])}
        ends = {call: end for call, end in ends.items() if call not in unread}
        ranks = {call: rank for rank, call in enumerate(sorted(_overlapping(ends), key=ends.__getitem__))}
        outliving, around = late - unread, _around_others(events, ends)
        for call in calls:
            call.timing = Timing(ranks.get(call), call.cancelled, call in outliving, call in around, longest_wait)


def _runs(events: Sequence[e.Event]) -> Iterator[range]:
    first = 0
    for place, event in enumerate(events):
        if isinstance(event, e.TurnResumed):
            first = place
        elif isinstance(event, e.TurnPaused | e.TurnEnded):
            yield range(first, place)


def _ends(events: Sequence[e.Event], run: range, calls: list[RecordedPart]) -> Ends:
    starting, under_way = {call.place: call for call in calls}, dict[CallKey | None, RecordedPart]()
    ends = {}
    for place in run:
        if call := starting.get(place):
            under_way[call.step if isinstance(call, RecordedToolCall) else "", call.call] = call
        elif call := under_way.pop(call_ended_by(events[place]), None):
            ends[call] = place
    return {call: ends[call] for call in calls if call in ends}


def _is_whole(end: e.Event) -> bool:
    return not (isinstance(end, e.ModelCutOff) or (isinstance(end, e.HttpReceived) and end.body.unread))


def _around_others(events: Sequence[e.Event], ends: Ends) -> set[RecordedPart]:
    """The requests whose own thread made another call before they ended, as it can while it reads a stream."""
    under_way: dict[object, list[RecordedPart]] = defaultdict(list)
    found = set()
    for call in ends:
        thread = call.step, getattr(events[call.place], "lane", ())
        under_way[thread] = [earlier for earlier in under_way[thread] if call.place < ends[earlier]]
        found.update(under_way[thread])
        under_way[thread].append(call)
    return found


def _overlapping(ends: Ends) -> set[RecordedPart]:
    found: set[RecordedPart] = set()
    longest = None  # of the calls so far, the one that ends last
    for call, end in ends.items():
        if longest and call.place < ends[longest]:
            found |= {longest, call}
        if not longest or end > ends[longest]:
            longest = call
    return found
