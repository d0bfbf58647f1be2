"""Hancom's equation script as LaTeX."""

import random
import re

import pytest
from hangul import hwp, hwpx, object_records, paragraph, record, table

import filingmill
from filingmill_builder.parse.hwp.equations import latex_of


@pytest.mark.parametrize(
    ("script", "latex"),
    [
        ("{a+b} over 2", r"\frac{a+b}{2}"),
        ("1over2", r"\frac{1}{2}"),
        ("10a^3 over b^2 times c", r"\frac{10a^{3}}{b^{2}}\times c"),
        ("1 + (a+b) over (c-d)", r"1+\frac{(a+b)}{(c-d)}"),
        (
            "순이익 over {발행 주식수} TIMES 100%",
            r"\frac{\text{순이익}}{\text{발행}\,\text{주식수}}\times100\%",
        ),
        ("(1+r)^-n + x_max ^0.5", r"(1+r)^{-n}+x_{\max}^{0.5}"),
        ("sqrt 2 + root 3 of x + sqrt {n} of {y}", r"\sqrt{2}+\sqrt[{3}]{x}+\sqrt[{n}]{y}"),
        ("sum from {t=1} to n C_t", r"\sum_{t=1}^{n}C_{t}"),
        ("lim _{n -> inf} sinx", r"\lim_{n\rightarrow\infty}\sin x"),
        ("LEFT { a RIGHT | <= left( b", r"\left\{a\right\vert\leq\left(b\right."),
        ("rm AB it + c + {rmP} Q", r"\mathrm{AB}+c+\mathrm{P}Q"),
        ("bar x + vec {AB} + f`prime", r"\overline{x}+\overrightarrow{AB}+f'"),
        ("DELTA delta ALPHA rarrow RARROW", r"\Delta\delta A\rightarrow\Rightarrow"),
        ("cases{1 && x>0 # 0 && x<-1}", r"\begin{cases}1 & x>0 \\ 0 & x<-1\end{cases}"),
        ("pmatrix{a&b#c&d}", r"\begin{pmatrix}a & b \\ c & d\end{pmatrix}"),
        ("a &= b # &= c", r"\begin{aligned}a & =b \\  & =c\end{aligned}"),
        ("n choose k + binom a b", r"\binom{n}{k}+\binom{a}{b}"),
        ('"over 5%|" + interest + overhead', r"\text{over 5\%\textbar{}}+interest+overhead"),
        ("1 000", r"1\,000"),
        ("a}} + {b", "a+b"),
    ],
)
def test_script_becomes_latex(script, latex):
    assert latex_of(script) == latex


def test_a_script_nested_too_deep_is_kept_as_text():
    assert latex_of("{" * 500 + "x") == r"\text{" + r"\{" * 500 + "x}"


def test_any_script_keeps_its_numbers_in_order_and_pairs_its_braces():
    words = [*'{}()^_#&`|"\\x', "over", "sqrt", "of", "left", "right", "rm", "cases", "sum", "from"]
    chooser = random.Random(1)
    for _ in range(2000):
        tokens = [chooser.choice([*words, str(at + 1)]) for at in range(chooser.randrange(14))]
        latex = latex_of(" ".join(tokens))
        braces = re.sub(r"\\.", "", latex)
        assert re.findall(r"\d+", latex) == [token for token in tokens if token.isdigit()], tokens
        assert braces.count("{") == braces.count("}"), tokens
        assert not re.search(r"[`|\n]", latex), tokens


def equation(script):
    return f"<hp:equation><hp:script>{script}</hp:script></hp:equation>"


def test_an_equation_stands_in_its_line_and_a_bare_number_is_text():
    rows = [["구분", "식"], ["비율", equation("|a_1| * b_2 * c")], ["상수", equation("1.5`")]]
    filing = filingmill.convert(hwpx(paragraph("값 ", equation("x^2"), "은 같다.", table(*rows))))
    assert filing.markdown.startswith("값 $`x^{2}`$은 같다.\n")
    assert "|비율|$`\\vert a_{1}\\vert\\ast b_{2}\\ast c`$|\n|상수|1.5|" in filing.markdown
    assert (filing.audit.passed, filing.audit.plain) == (True, 0)


def test_the_binary_format_has_equations_too():
    script = record(88, 2, bytes(4) + b"\6\0" + "sqrt x".encode("utf-16le"))
    assert filingmill.convert(hwp(object_records(b"eqed", script))).markdown == "$`\\sqrt{x}`$\n"
