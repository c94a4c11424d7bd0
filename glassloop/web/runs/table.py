"""The table of turns, as HTML."""

from collections.abc import Collection, Mapping
from datetime import datetime, tzinfo

from glassloop.log import captions
from glassloop.log.cost import as_dollars
from glassloop.log.findings import title_of
from glassloop.store.conversations import Store
from glassloop.store.run_filter import RunFilter
from glassloop.store.run_rows import RunRow, count, rows
from glassloop.web import marks, safe_html
from glassloop.web.chat.chat_list import TAGS

from .address import Address
from .cases import Case

PAGE = 25  # rows
COLUMNS = ("time", "question", "outcome", "findings", "duration", "tokens", "cost", "thread", "user")
FROM_A_TO_Z = ("question", "outcome", "thread", "user")  # at the first click; the others begin with their largest
CASE_FAILED = "case failed"
TONES = TAGS | {CASE_FAILED: "error"}


def table(
    store: Store, wanted: RunFilter, now: Address, chosen: Collection[str], failed: Mapping[Case, str], zone: tzinfo
) -> str:
    """`chosen` are the conversations whose rows are ticked. `failed` says why each case of an evaluation failed."""
    total = count(store, wanted)
    if not total:
        return ""
    page = min(now.page, (total - 1) // PAGE)
    sort, ascending = now["sort"] if now["sort"] in COLUMNS else "time", now["order"] == "up"
    shown = rows(store, wanted, PAGE, page * PAGE, sort, ascending)
    on_page = list(dict.fromkeys(row.conversation for row in shown))
    head = f"<th>{_tick(on_page, chosen, 'Choose all on this page')}</th>"
    head += "".join(_heading(column, sort, ascending) for column in COLUMNS) + '<th class="mark">Mark</th>'
    body = "".join(_row(row, chosen, failed.get((row.conversation, row.turn)), zone) for row in shown)
    return f'<table class="gl-runs"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{_pager(page, total)}'


def _heading(column: str, sort: str, ascending: bool) -> str:
    is_sorted = column == sort
    goes_up = not ascending if is_sorted else column in FROM_A_TO_Z
    button = safe_html.button(
        column.capitalize(), "filter", {"sort": column, "order": "up" if goes_up else ""}, "gl-sort"
    )
    direction = f' aria-sort="{"ascending" if ascending else "descending"}"' if is_sorted else ""
    return f'<th class="{column}"{direction}>{button}</th>'


def _row(row: RunRow, chosen: Collection[str], why_case_failed: str | None, zone: tzinfo) -> str:
    started = datetime.fromtimestamp(row.started, zone)
    question = safe_html.button(safe_html.escape(row.question), "open-run", [row.conversation, row.turn], "gl-open")
    if error := ": ".join(filter(None, [row.failed_node, row.error])) or why_case_failed:
        question += f'<small class="error">{safe_html.escape(captions.shorten(error, 120))}</small>'
    outcome = row.outcome if why_case_failed is None else CASE_FAILED
    cells = {
        "tick": _tick([row.conversation], chosen, f"Choose {row.question}"),
        "time": f"{started:%b} {started.day}, {started:%H:%M:%S}",
        "question": question,
        "outcome": safe_html.tag(outcome, TONES.get(outcome, "")),
        "findings": " ".join(safe_html.tag(title_of(kind), "wait") for kind in row.findings),
        "duration": "" if row.outcome == "running" else captions.duration(row.seconds),
        "tokens": f"{row.tokens:,}" if row.tokens else "",
        "cost": "" if row.dollars is None else as_dollars(row.dollars).replace("under ", "&lt;"),
        "thread": _narrowing("thread", row.thread),
        "user": _narrowing("user", row.user),
        "mark": marks.buttons(row.conversation, row.turn, row.mark, longest_note=10),
    }
    return "<tr>" + "".join(f'<td class="{name}">{html}</td>' for name, html in cells.items()) + "</tr>"


def _narrowing(field: str, value: str) -> str:
    """A button that keeps only the turns with this value."""
    return (
        safe_html.button(safe_html.escape(captions.shorten(value, 14)), "filter", {field: value}, "gl-link")
        if value
        else ""
    )


def _tick(conversations: list[str], chosen: Collection[str], label: str) -> str:
    is_on = all(each in chosen for each in conversations)
    value = safe_html.attribute({"chats": conversations, "on": not is_on})
    return (
        f'<button type="button" role="checkbox" class="gl-tick" aria-checked="{str(is_on).lower()}" '
        f'aria-label="{safe_html.escape(label)}" data-action="choose" data-value="{value}"></button>'
    )


def _pager(page: int, total: int) -> str:
    first, last = page * PAGE + 1, min(total, (page + 1) * PAGE)
    earlier = safe_html.button("Previous", "filter", {"page": str(page)}, disabled=page == 0)
    later = safe_html.button("Next", "filter", {"page": str(page + 2)}, disabled=last == total)
    buttons = f'<span class="end">{earlier} {later}</span>' if total > PAGE else ""
    return f'<div class="gl-row gl-pager">{safe_html.hint(f"{first:,} to {last:,} of {total:,}")}{buttons}</div>'
