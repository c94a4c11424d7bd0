"""Findings as HTML: a line in the list of steps, and a card with the evidence in the inspector."""

from collections.abc import Sequence

from glassloop.log import captions
from glassloop.log.findings import Finding, title_of

from . import safe_html


def line(finding: Finding) -> str:
    told = safe_html.escape(captions.shorten(finding.happened, 240))
    return f'<span class="mark gl-finding"><b>{safe_html.escape(title_of(finding.kind))}.</b> {told}</span>'


def cards(findings: Sequence[Finding]) -> str:
    """The page needs the handler "mute"."""
    return f'<div class="gl-stack">{"".join(map(_card, findings))}</div>' if findings else ""


def _card(finding: Finding) -> str:
    mute = safe_html.button("<u>Mute for this project</u>", "mute", finding.kind, "gl-link end")
    head = f'<div class="gl-row"><b>{safe_html.escape(title_of(finding.kind))}</b>{mute}</div>'
    told = f"<p>{safe_html.escape(captions.shorten(finding.happened, 600))} {safe_html.escape(finding.mend)}</p>"
    evidence = "".join(
        f"<dt>{safe_html.escape(name)}</dt><dd>{safe_html.data(value)}</dd>" for name, value in finding.evidence.items()
    )
    card = f'<section class="gl-alert wait gl-finding" data-finding="{finding.kind}">'
    return f"{card}{head}{told}<dl>{evidence}</dl></section>"
