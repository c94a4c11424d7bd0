import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.tools import ToolException

from glassloop.agent.tools import calculator

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def calculate(expression):
    return calculator.invoke({"expression": expression})


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("1234 * 5678", "7006652"),
        (" (1 + 2) * -3\n", "-9"),
        ("0.1 + 0.2", "0.3"),
        ("9120 / 16", "570"),
        ("2 * 3^2", "18"),
        ("12 \N{MULTIPLICATION SIGN} 3 \N{DIVISION SIGN} 4 \N{MINUS SIGN} 1", "8"),
        ("2**100", "1267650600228229401496703205376"),
        ("sqrt(7569)", "87"),
        ("round(pi, 2)", "3.14"),
        ("factorial(5)", "120"),
        ("max(1, 500)", "500"),
        ("max(1,50,2.5,1000,100)", "1000"),
        ("round(5, -10**9)", "0"),
    ],
)
def test_it_does_arithmetic(expression, result):
    assert calculate(expression) == result


@pytest.mark.parametrize(
    "expression",
    ["", "x + 1", "1,000 + 1", "5 euros", "'a' * 3", "[1] * 3", "(1).real", "print(1)", "1 << 9", "sqrt()", "True + 1"],
)
def test_it_refuses_whatever_is_not_arithmetic(expression):
    with pytest.raises(ToolException, match="is not arithmetic"):
        calculate(expression)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("9**9**9", "too large"),
        ("pow(9, 9**9)", "too large"),
        ("factorial(10**9)", "too large"),
        ("10**999 * 10", "too large"),
        ("1e308 * 10", "too large"),
        ("max(1,000, 5)", "'1,000' is not arithmetic. Write a number without commas"),
        ("min(7, 12,345.5)", "'12,345' is not arithmetic"),
        ("1 / 0", "Division by zero"),
        ("sqrt(-1)", "not a real number"),
        ("(-8) ** 0.5", "not a real number"),
        ("1+" * 250 + "1", "over 500 characters"),
    ],
)
def test_a_refusal_names_its_cause(expression, cause):
    with pytest.raises(ToolException, match=cause):
        calculate(expression)


def test_the_deepest_expression_that_fits_is_worked_out():
    assert calculate("-" * 499 + "1") == "-1"


def combine(parts):
    (left, a), sign, (right, b) = parts
    return f"({left} {sign} {right})", {"+": a + b, "-": a - b, "*": a * b}[sign]


sums = st.recursive(
    st.integers(-(10**9), 10**9).map(lambda number: (str(number), number)),
    lambda inner: st.tuples(inner, st.sampled_from("+-*"), inner).map(combine),
    max_leaves=20,
)


@seeded
@given(sums)
def test_whole_numbers_are_exact(case):
    expression, value = case
    assert calculate(expression) == str(value)


atoms = st.sampled_from(["0", "9", "-1", "0.5", "1e308", "10**999", "pi", "1j", "x", "''"])
shapes = st.sampled_from(
    ["({}**{})", "({}/{})", "({}%{})", "({}*{})", "round({},{})", "log({},{})", "factorial({})", "exp({})", "max({})"]
)


@seeded
@given(st.text() | st.recursive(atoms, lambda inner: st.builds(str.format, shapes, inner, inner), max_leaves=8))
def test_any_text_gives_a_number_or_a_refusal(expression):
    try:
        result = calculate(expression)
    except ToolException as refusal:
        assert str(refusal).endswith(".")
    else:
        assert result.lstrip("-")[0].isdigit()
