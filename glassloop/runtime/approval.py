"""Moved to `log/approval.py`. The Compare page still imports it from here."""

from typing import Any

from glassloop.log import approval
from glassloop.log.approval import approve as approve
from glassloop.log.approval import reject as reject
from glassloop.log.events import Interrupt


def requests_in(value: Any) -> list[approval.ApprovalRequest]:
    return approval.requests_in(Interrupt(id="", value=value))
