"""Works out when each replayed call is to end: in which order, among those that were under way at the same time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from glassloop.log import events as e
from glassloop.record.finishing_order import call_ended_by
from glassloop.record.tape import Timing

from .parts import RecordedPart

SLACK = 5  # seconds that a replay may take longer than the recorded run did


def set_timings(events: Sequence[e.Event], answered: Sequence[RecordedPart]) -> None:
    """`answered` are the calls that a replay gives a recorded outcome. Each run between two pauses counts alone."""
    for first, last in _runs(events):
        calls = sorted((call for call in answered if first <= call.place < last), key=lambda call: call.place)
        longest_wait = max(0, events[last].at - events[first].at) + SLACK
        ends = _ends(events, first, last, [call for call in calls if not call.cancelled])
        ranks = {call: rank for rank, call in enumerate(sorted(_overlapping(ends), key=ends.__getitem__))}
        late, around = _ending_after_their_steps(events, first, last, calls), _around_others(events, ends)
        for call in calls:
            call.timing = Timing(ranks.get(call), call.cancelled, call in late, call in around, longest_wait)


def _runs(events: Sequence[e.Event]) -> Iterator[tuple[int, int]]:
    first = 0
    for place, event in enumerate(events):
        if isinstance(event, e.TurnResumed):
            first = place
        elif isinstance(event, e.TurnPaused | e.TurnEnded):
            yield first, place


def _ends(events: Sequence[e.Event], first: int, last: int, calls: list[RecordedPart]) -> dict[RecordedPart, int]:
    """The place of each call's end. A reply that nobody read is closed only after the last step, and is left out."""
    starting, under_way = {call.place: call for call in calls}, defaultdict[str, list[RecordedPart]](list)
    last_step = max((n for n in range(first, last) if isinstance(events[n], e.StepFinished)), default=first)
    ends = {}
    for place in range(first, last_step):
        if call := starting.get(place):
            under_way[call.call].append(call)
        elif ending := under_way.get(call_ended_by(events[place])):
            ends[ending.pop(0)] = place
    return {call: ends[call] for call in calls if call in ends}


def _ending_after_their_steps(
    events: Sequence[e.Event], first: int, last: int, calls: list[RecordedPart]
) -> set[RecordedPart]:
    """A thread cannot be cancelled, so its call ends even though the step gave up on it."""
    finished: dict[str, int] = {}
    ended: dict[str, int] = {}  # a reply that was left unread is closed late, and is not here
    for place in range(first, last):
        match event := events[place]:
            case e.StepFinished():
                finished[event.step] = place
            case e.ModelReplied() | e.ToolFinished() | e.HttpReceived(body=e.Body(unread=False)):
                ended[event.call] = place
    return {call for call in calls if call.place < finished.get(call.step, last) < ended.get(call.call, 0)}


def _around_others(events: Sequence[e.Event], ends: dict[RecordedPart, int]) -> set[RecordedPart]:
    """The requests whose own thread made another call before they ended, as it can while it reads a stream."""
    under_way: dict[object, list[RecordedPart]] = defaultdict(list)
    found = set()
    for call in ends:
        thread = call.step, getattr(events[call.place], "lane", ())
        under_way[thread] = [earlier for earlier in under_way[thread] if call.place < ends[earlier]]
        found.update(under_way[thread])
        under_way[thread].append(call)
    return found


def _overlapping(ends: dict[RecordedPart, int]) -> set[RecordedPart]:
    """`ends` is in the order of the calls' starts."""
    found: set[RecordedPart] = set()
    longest = None  # of the calls so far, the one that ends last
    for call, end in ends.items():
        if longest and call.place < ends[longest]:
            found |= {longest, call}
        if not longest or end > ends[longest]:
            longest = call
    return found
