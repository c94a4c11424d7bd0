import re
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from glassloop.log.markdown_tables import table_cells_plugin
from glassloop.log.maths import maths_plugin

render = MarkdownIt("js-default").use(maths_plugin).use(table_cells_plugin).render
ARITHMETIC = ["2*3*4", "a*b*c", "x**2 + y**2", "(1+2)*3*(4+5)", "2*-3*4", "2*π*r"]
PRICES = ["$5 and $6", "$5-$10", "$$ or $$$", "$5, or 5$ there", "US$5 or A$ 7", "$5 (US$)", "$, $$ and $$$", "5$/6$"]
SHELL = ["$HOME/$USER", "${A}/${B}", "$(pwd)/$(date)", "$PATH:$HOME", "$a$b", "$A_B/$C_D", "$x=$y", "$1 $2"]


@pytest.mark.parametrize("typed", [*ARITHMETIC, *PRICES, *SHELL])
def test_arithmetic_and_dollars_stay_as_typed(typed):
    assert render(typed) == f"<p>{typed}</p>\n"


def test_emphasis_still_works_around_and_inside_words():
    assert render("**2*3*4**, *so* **H**yper") == "<p><strong>2*3*4</strong>, <em>so</em> <strong>H</strong>yper</p>\n"


@pytest.mark.parametrize(
    ("typed", "display"),
    [
        (r"So \(\frac{a_1}{b_1}\).", "inline"),
        (r"It is $5, so $\frac{a_1}{b_1}$.", "inline"),
        (r"$\frac{a}{b}$", "inline"),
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


@pytest.mark.parametrize("typed", ["$x^2$", "($x$)", "$2x + 1$,", "$a * b * c$", "面积$x$是", "$1 + sin(x)$", "$n$-th"])
def test_single_dollars_around_maths_are_drawn(typed):
    assert render(typed).count("<math") == 1 and "$" not in render(typed)


@pytest.mark.parametrize("cited", ["1", "2, 5-7", "^3", "citation needed"])
def test_escaped_brackets_around_a_citation_are_brackets(cited):
    assert render(rf"\[{cited}\]") == f"<p>[{cited}]</p>\n"


def cells(row):
    return re.findall(
        "<td>(.*?)</td>", render(f"| a | b |\n|---|:-|\n{row}").replace(' style="text-align:left"', ""), re.S
    )


@pytest.mark.parametrize("formula", ["$|x|$", r"\(P(a | b)\)", "$$|x| + |y|$$", r"$\|x\|$"])
def test_a_bar_in_a_formula_does_not_end_its_cell(formula):
    first, second = cells(f"| {formula} | next |")
    assert first.startswith("<math") and "|" in first and second == "next"
    code = f"| {formula} | b |\n|-|-|\n"
    assert "<th><math" in render(code) and render(f"```\n{code}```") == f"<pre><code>{code}</code></pre>\n"


def test_prices_keep_their_cells_and_br_breaks_a_line_only_in_a_cell():
    assert cells("| $$ | $$$ |") == ["$$", "$$$"] and cells("|$5|6$|") == ["$5", "6$"]
    assert cells("| a<br>b<BR/>c | `<br>` <b> |") == ["a<br>\nb<br>\nc", "<code>&lt;br&gt;</code> &lt;b&gt;"]
    assert render("a<br>b") == "<p>a&lt;br&gt;b</p>\n"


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
