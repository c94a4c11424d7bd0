import re
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from glassloop.log.maths import maths_plugin

render = MarkdownIt("js-default").use(maths_plugin).render


@pytest.mark.parametrize(
    "typed",
    ["2*3*4", "a*b*c", "x**2 + y**2", "(1+2)*3*(4+5)", "2*-3*4", "2*π*r", "$5 and $6", "$HOME/$USER", "$$ or $$$"],
)
def test_arithmetic_and_dollars_stay_as_typed(typed):
    assert render(typed) == f"<p>{typed}</p>\n"


def test_emphasis_still_works_around_and_inside_words():
    assert render("**2*3*4**, *so* **H**yper") == "<p><strong>2*3*4</strong>, <em>so</em> <strong>H</strong>yper</p>\n"


@pytest.mark.parametrize(
    ("typed", "display"),
    [
        (r"So \(\frac{a_1}{b_1}\).", "inline"),
        (r"So $$\frac{a}{b}$$ it is.", "block"),
        ("So\n\\[\n\\frac{a}{b}\n=\n- c\n\\]\nit is.", "block"),
        ("1. So\n   $$\n   \\frac{a}{b}\n   $$\n2. it is.", "block"),
        ("> $$\n> \\frac{a}{b}\n> $$", "block"),
    ],
)
def test_a_formula_becomes_mathml(typed, display):
    html = render(typed)
    assert re.findall('<math display="(.*?)">', html) == [display]
    assert "<mfrac>" in html and "\\" not in html and "<h1" not in html


def test_aligned_equations_get_a_row_each():
    assert render(r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$").count("<mtr>") == 2


@pytest.mark.parametrize("typed", [r"`\(x\)`", "```\n$$x$$\n```", r"\(x"])
def test_code_and_an_unfinished_formula_are_left_alone(typed):
    assert "<math" not in render(typed)


@pytest.mark.parametrize("latex", [r"\left( <", r"\def\a{xx}\a", r"\sideset{a}{b}{" * 40 + "x" + "}" * 40])
def test_a_broken_formula_or_one_that_could_grow_without_limit_is_shown_as_typed(latex):
    assert render(rf"\({latex}\)") == f"<p><code>\\({escape(latex)}\\)</code></p>\n"


PIECES = [r"\text{", r"\href{", r"\style{", r"\class{", r"\color{", r"\hspace{", "}", "{", '"', "<img src=x>", "&lt;b>"]


@given(st.lists(st.sampled_from([*PIECES, r"\unicode{x3C}", "http://a.invalid", "x", "999em"]), max_size=8))
def test_a_formula_gives_only_mathml_that_loads_nothing(pieces):
    tags = re.findall("<([^>]*)>", render(r"\(" + "".join(pieces) + r"\)"))
    assert all(
        re.match(r"/?(m[a-z]+|p|code)\b", tag) and not re.search(r"\b(href|style|class)=|999", tag) for tag in tags
    )
