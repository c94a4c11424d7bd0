"""The findings of the turn in focus. The diagram, the steps and the inspector all ask, so they are looked for once."""

import time

from glassloop.log.findings import Finding, findings_in
from glassloop.store.muted_findings import muted_in
from glassloop.web.chat_view import Found

from .scene import Scene

WHILE_RUNNING = 1  # seconds between two looks, so that they never slow the diagram


def findings_of(scene: Scene) -> list[Finding]:
    turn, view, now = scene.focus, scene.view, time.time()
    if not turn or turn.withholds_text or view.recording_since:
        return []
    last = view.found
    if not last or last.subject != (scene, turn):
        last = Found((scene, turn), 0, turn.start.at, [])
    is_outdated = last.events != len(turn.events) and not (turn.running and now < last.at + WHILE_RUNNING)
    if is_outdated and (inspection := scene.inspection):
        findings = findings_in(inspection, muted_in(scene.runner.store, view.id))
        last = view.found = Found((scene, turn), len(turn.events), now, findings)
    return last.findings
