"""The markup that OCR models write."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filingmill_builder.model.blocks import RAISED, Table, block_text
from filingmill_builder.ocr.markup import plain_reply
from filingmill_builder.ocr.page import page_blocks

GRID = [["Item", "Year", "Year"], ["Item", "2025", "2024"], ["R&D (a)", "$1,204", "(5)%"]]
LATEX = r"""\begin{table}[h]\centering
\begin{tabularx}{\textwidth}{@{}l|p{2cm}r@{}} \toprule
\multirow{2}{*}{Item} & \multicolumn{2}{c}{\textbf{Year}} \\ \cmidrule(lr){2-3}
 & \begin{tabular}[c]{@{}c@{}}2025\end{tabular} & {\bf 2024} \\[2pt] \midrule % the body
\hspace{1em}R\&D $^{(a)}$ & \$1{,}204 & $(5)\%$ \\
% a comment & no row \\
\bottomrule
\end{tabularx}\end{table}"""
OTSL = (
    "<ched>Item<ched>Year<lcel><nl><ucel><ched>2025<ched>2024<nl>"
    "<rhed>R&D (a)<fcel>$1,204<fcel>(5)%<nl>"
)


def tables(text):
    return [block for block in page_blocks(text) if isinstance(block, Table)]


@pytest.mark.parametrize(
    "text",
    [
        LATEX,
        f"Here it is:\n```latex\n{LATEX}\n```",
        LATEX.replace(r"\$1", "$1"),
        OTSL,
        f"{OTSL}\nThat is all.",
        f"<doctag><otsl><loc_1><loc_2>{OTSL}<caption><loc_3>Costs</caption></otsl></doctag>",
        f"<think>{OTSL.replace('204', '999')}</think>{OTSL}",
    ],
)
def test_a_table_with_spans(text):
    assert [table.grid() for table in tables(text)] == [GRID]


def test_doctags_keep_their_text():
    text = "<doctag><title><loc_1>Costs</title><text><loc_4>They rose.</text></doctag>"
    assert [block_text(block) for block in page_blocks(text)] == ["Costs", "They rose."]


@pytest.mark.parametrize(
    "row", ["|a|b|\n|-|-|\n|{}|x|", "<table><tr><td>{}</td><td>x</td></table>"]
)
@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (r"$\$ 1,204$", "$ 1,204"),
        ("$(1,204)$", "(1,204)"),
        (r"$\mathbf{1 2} \%$", "1 2 %"),
        (r"$-3.5$", "-3.5"),
        (r"\( 12.5\% \)", "12.5%"),
        ("Sales ${ }^{*}$", "Sales *"),
        ("$5 to $10", "$5 to $10"),
        ("$5-$10", "$5-$10"),
        ("US$ and C$", "US$ and C$"),
        (r"$\frac{a}{b}$", r"$\frac{a}{b}$"),
    ],
)
def test_latex_in_a_cell(row, cell, text):
    assert tables(row.format(cell))[0].grid()[-1] == [text, "x"]


def test_a_raised_mark_stays_raised():
    runs = tables("|Sales$^{1}$|$5|$6|\n|-|-|-|")[0].rows[0][0].blocks[0].runs
    assert [(run.text, run.style) for run in runs] == [("Sales", 0), ("1", RAISED)]


PIECES = (
    r"\begin{tabular} \end{tabular} { } & \\ $ ^ \multirow \textbf [ 2 <fcel> <lcel> <ucel> <nl>"
)


@given(st.lists(st.sampled_from(PIECES.split()), max_size=40))
def test_broken_markup_is_read_as_far_as_it_goes(pieces):
    assert plain_reply("Start " + "".join(pieces)).startswith("Start")
