"""What went wrong in the runs: failures by node and error, and findings by kind. A click keeps only those runs."""

from glassloop.log import captions
from glassloop.log.findings import title_of
from glassloop.store.conversations import Store
from glassloop.store.run_filter import RunFilter
from glassloop.store.run_trends import failure_groups, finding_counts
from glassloop.web import safe_html

from .address import Address
from .cases import Cases

MOST_GROUPS = 20


def groups(store: Store, wanted: RunFilter, now: Address, cases: Cases | None) -> str:
    def group(field: str, value: str, runs: int, html: str) -> str:
        is_on = now[field] == value
        label = f'<span class="count">{runs:,}</span><span>{html}</span>'
        return safe_html.button(label, "filter", {field: "" if is_on else value}, f"gl-group {field}", is_on)

    failures, html = failure_groups(store, wanted), ""
    if cases:
        html += f"<h3>Evaluation</h3><b>{cases.tally}</b>"
        html += "<h3>Crashes</h3>" if failures else ""
    else:
        html += "<h3>Failures</h3>"
    for each in failures[:MOST_GROUPS]:
        error = f"<small>{safe_html.escape(captions.shorten(each.example, 100))}</small>"
        html += group(
            "failure", each.kind, each.runs, f"<b>{safe_html.escape(each.node or 'Outside any node')}</b>{error}"
        )
    if rest := failures[MOST_GROUPS:]:
        html += safe_html.hint(f"And {captions.count(len(rest), 'rarer one')}.")
    if not (failures or cases):
        html += safe_html.hint("None of these runs failed.")
    if findings := finding_counts(store, wanted).most_common():
        html += "<h3>Findings</h3>"
        html += "".join(group("finding", kind, runs, safe_html.escape(title_of(kind))) for kind, runs in findings)
    return f'<div class="gl-groups">{html}</div>'
