"""Arithmetic without `eval`: parse the expression, then walk only the nodes that we know."""

import ast
import math
import operator
import re
from collections.abc import Callable
from typing import Any

from langchain_core.tools import ToolException, tool

MAX_LENGTH = 500
MAX_DIGITS = 1000


def power(base: float, exponent: float) -> Any:
    if base and exponent * math.log10(abs(base)) > MAX_DIGITS:  # Refuse before the work: 9**9**9 takes minutes.
        raise OverflowError
    return base**exponent


OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: power,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "log10", "sin", "cos", "tan", "floor", "ceil")},
    "abs": abs,
    "min": min,
    "max": max,
    "pow": power,
    "round": lambda number, digits=0: round(number, max(digits, -MAX_DIGITS)),
    "factorial": lambda number: math.factorial(min(number, MAX_DIGITS)),  # 1000! is already too large.
}
CONSTANTS = {"pi": math.pi, "e": math.e}
THOUSANDS = re.compile(r"(?<![\w.])[1-9]\d{0,2}(,\d\d)*,\d{3}(?!\d)")  # Python reads max(1,000, 5) as max(1, 0, 5).
SIGNS = str.maketrans({"^": "**", "\N{MULTIPLICATION SIGN}": "*", "\N{DIVISION SIGN}": "/", "\N{MINUS SIGN}": "-"})


def evaluate(node: ast.expr) -> float:
    match node:
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            value = number
        case ast.Name(name) if name in CONSTANTS:
            value = CONSTANTS[name]
        case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
            value = OPERATORS[type(op)](evaluate(operand))
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            value = OPERATORS[type(op)](evaluate(left), evaluate(right))
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            value = FUNCTIONS[name](*map(evaluate, arguments))
        case _:
            raise SyntaxError
    if isinstance(value, complex):
        raise ValueError
    if abs(value) >= 10**MAX_DIGITS:
        raise OverflowError
    return value


@tool(parse_docstring=True)
def calculator(expression: str) -> str:
    """Calculate the value of a math expression.

    Args:
        expression: Numbers with + - * / ** and sqrt().
    """
    if len(expression) > MAX_LENGTH:
        raise ToolException(f"The expression is over {MAX_LENGTH} characters. Work it out in parts.")
    if found := THOUSANDS.search(expression):
        raise ToolException(
            f"{found[0]!r} is not arithmetic. Write a number without commas, and put a space after a comma between two."
        )
    try:
        value = evaluate(ast.parse(expression.strip().translate(SIGNS), mode="eval").body)
    except (SyntaxError, TypeError):
        allowed = ", ".join([*CONSTANTS, *FUNCTIONS])
        raise ToolException(
            f"{expression!r} is not arithmetic. Use numbers without commas or units, + - * / // % ** and {allowed}."
        ) from None
    except ZeroDivisionError:
        raise ToolException("Division by zero has no result. Check the divisor.") from None
    except OverflowError:
        raise ToolException("The result is too large. Use smaller numbers.") from None
    except ValueError:
        raise ToolException("The result is not a real number. Check the signs of the arguments.") from None
    return f"{value:.15g}" if isinstance(value, float) else str(value)  # 15 digits hide binary rounding noise.
