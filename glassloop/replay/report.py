"""A verdict as plain text, with the changed words marked as `git diff --word-diff` marks them."""

from glassloop.log.captions import shorten

from .verdict import Verdict


def as_text(verdict: Verdict) -> str:
    lines = [verdict.text]
    if found := verdict.difference:
        width = max(map(len, verdict.titles))
        for title, words in zip(verdict.titles, (f"[-{found.first}-]", f"{{+{found.second}+}}"), strict=True):
            lines.append(f"  {title:<{width}}  " + f"{found.before}{words}{found.after}".replace("\n", "\\n"))
    return "\n".join(lines + [f"  {note}" for note in (*verdict.notes, *what_was_ignored(verdict))])


def what_was_ignored(verdict: Verdict) -> list[str]:
    """One sentence for each kind, with its first case."""
    notes = []
    for what in dict.fromkeys(each.what for each in verdict.ignored):
        first, *more = (each for each in verdict.ignored if each.what == what)
        was, now = (shorten(text, 60) or "nothing" for text in (first.recorded, first.today))
        notes.append(f"Ignored {what}: {was} is now {now}{f', and {len(more)} more' if more else ''}.")
    return notes
