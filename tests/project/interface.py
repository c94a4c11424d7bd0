"""Prints all that a program may rely on, one line for each part: python tests/project/interface.py"""

import argparse
import dataclasses
import inspect
from importlib import import_module
from unittest import mock

import glassloop


def python_api():
    for name in glassloop.__all__:
        thing = getattr(glassloop, name)
        yield f"glassloop.{name}"
        if dataclasses.is_dataclass(thing):
            yield from (f"glassloop.{name} field {n}: {each.name}" for n, each in enumerate(dataclasses.fields(thing)))
        elif inspect.isfunction(thing):
            for parameter in inspect.signature(thing).parameters.values():
                yield f"glassloop.{name}({parameter.replace(annotation=parameter.empty)}) {parameter.kind.description}"


def commands():
    cli = import_module("glassloop.agent.cli").main.__globals__  # installed scripts of the first release import this
    with mock.patch.object(argparse.ArgumentParser, "parse_args", lambda parser, *_: parser):
        top = cli["parse"](["--version"])
    for name, parser in top._subparsers._group_actions[0].choices.items():
        yield f"glassloop {name}"
        for action in parser._actions:
            takes = " VALUE" * (action.nargs != 0)
            for flag in action.option_strings:
                yield f"glassloop {name} {flag}{takes}"
                yield from (f"glassloop {name} {flag} {choice}" for choice in action.choices or ())


def lines():
    return sorted([*python_api(), *commands()])


if __name__ == "__main__":
    print(*lines(), sep="\n")
