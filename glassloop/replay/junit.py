"""Results in the JUnit XML format, which CI services show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from glassloop.config.errors import UsageError
from glassloop.config.keys import hide_keys

NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class JunitCase:
    classname: str
    name: str
    seconds: float
    failure: str = ""  # why it failed, in one line
    error: str = ""  # why it could not be checked
    skipped: str = ""  # why it did not run
    details: str = ""  # the failure's text, or else the case's output


def as_junit(suite_name: str, seconds: float, cases: Sequence[JunitCase]) -> str:
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=suite_name, tests=str(len(cases)), time=f"{seconds:.3f}")
    for case in cases:
        element = ElementTree.SubElement(suite, "testcase", classname=case.classname, name=hide_keys(case.name))
        element.set("time", f"{case.seconds:.3f}")
        if case.failure:
            ElementTree.SubElement(element, "failure", message=hide_keys(case.failure)).text = hide_keys(case.details)
        elif case.error:
            ElementTree.SubElement(element, "error", message=hide_keys(case.error)).text = hide_keys(case.details)
        elif case.skipped:
            ElementTree.SubElement(element, "skipped", message=hide_keys(case.skipped))
        elif case.details:
            ElementTree.SubElement(element, "system-out").text = hide_keys(case.details)
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(root)
    return NOT_IN_XML.sub("", f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n')


def write_report(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="")
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}. Name another file.") from error
