"""Findings as HTML: a line in the list of steps, and a card with the evidence in the inspector."""

from collections.abc import Sequence

from glassloop.log import words
from glassloop.log.findings import Finding, title_of

from . import text


def line(finding: Finding) -> str:
    told = text.escape(words.shorten(finding.happened, 240))
    return f'<span class="mark gl-finding"><b>{text.escape(title_of(finding.kind))}.</b> {told}</span>'


def cards(findings: Sequence[Finding]) -> str:
    """The page needs the handler "mute"."""
    return f'<div class="gl-stack">{"".join(map(_card, findings))}</div>' if findings else ""


def _card(finding: Finding) -> str:
    mute = text.button("<u>Mute for this project</u>", "mute", finding.kind, "gl-link end")
    head = f'<div class="gl-row"><b>{text.escape(title_of(finding.kind))}</b>{mute}</div>'
    told = f"<p>{text.escape(words.shorten(finding.happened, 600))} {text.escape(finding.mend)}</p>"
    evidence = "".join(
        f"<dt>{text.escape(name)}</dt><dd>{text.data(value)}</dd>" for name, value in finding.evidence.items()
    )
    card = f'<section class="gl-alert wait gl-finding" data-finding="{finding.kind}">'
    return f"{card}{head}{told}<dl>{evidence}</dl></section>"
