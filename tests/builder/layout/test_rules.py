"""Each layout rule with the smallest page that shows it, which comes out otherwise without it."""

import pytest
from pages import BREAK, PROSE, lines, markdown, table

import filingmill
from filingmill_builder.layout import RULES
from filingmill_builder.layout.tables.shaping import TABLE_RULES

TEXT = f"<p>{PROSE.strip()}</p>"
KOREAN = "<p>회사는 올해 옷감을 더 많이 짰다.</p>"
HEADER = "|<b>2024|<b>2023"
UNDER_YEARS = lines("| |**2024**|**2023**|", "|-|-|-|")

EXAMPLES = {
    "lift_captions": (
        KOREAN + table("회사||(단위: 원)", "구분|예산|집행", "인건비|1,200|900"),
        "회사 (단위: 원)",
    ),
    "open_frames": (table("•|We weave cloth."), "- We weave cloth."),
    "lift_titles": (
        table("{colspan=3}<b>Balance Sheets", HEADER, "Cash|410|388"),
        "# Balance Sheets\n\n" + UNDER_YEARS,
    ),
    "split_typed_text": (
        "<pre>ITEM 2.  PROPERTIES\n\n     We own a mill.</pre>",
        "# ITEM 2. PROPERTIES\n\n```",
    ),
    "remove_furniture": (
        f"<p>One.</p><p align=center>1</p>{BREAK}<p>Two.</p><p align=center>2</p>",
        "One.\n\nTwo.",
    ),
    "divide_tables": (
        KOREAN + table("구분|내용", "예산|" + table("항목|금액", "인건비|1,200", "운영비|300")),
        "|예산|[내부 표 1]|",
    ),
    "join_title_lines": (
        "<p align=center style='font-size:20pt'>직물 산업</p>"
        f"<p align=center style='font-size:20pt'>지원 계획</p>{KOREAN}",
        "직물 산업 지원 계획",
    ),
    "part_titles_from_text": (
        f"<p><b>1. 회사의 개요</b><br>회사는 옷감을 짠다.</p>{KOREAN}",
        "개요\n\n회사는",
    ),
    "attach_lone_markers": ("<p>(a)</p><p>Includes the looms.</p>", "(a) Includes the looms."),
    "split_stacked_lines": (
        table(HEADER, "Cash<br>Stock|410<br>77|388<br>64"),
        lines("|Cash|410|388|", "|Stock|77|64|"),
    ),
    "shape_tables": (table(HEADER, "Cash|410|388"), UNDER_YEARS),
    "rejoin_tables": (
        table(HEADER, "Cash|410|388") + BREAK + table(HEADER, "Stock|77|64"),
        lines("|Cash|410|388|", "|Stock|77|64|"),
    ),
    "rejoin_sentences": (
        f"<p>The mill wove more cloth this year than it</p>{BREAK}<p>ever did.</p>",
        "than it ever did.",
    ),
    "attach_boxes": (
        "<p>Indicate by check mark whether the registrant is a shell.</p><p>Yes ☐ No ☒</p>",
        "is a shell. Yes ☐ No ☒",
    ),
    "split_run_in_titles": (
        "<p><b>Item 4. Mine Safety.</b> Not applicable.</p>",
        "# Item 4. Mine Safety.\n\nNot applicable.",
    ),
    "join_cut_titles": (f"<p><b>NOTE 2</b></p><p><b>STOCK</b></p>{TEXT}", "# NOTE 2 STOCK"),
    "mark_listed_titles": (
        table("<a href=#a>Balance Sheets</a>|41") + f"{TEXT}<p id=a>Balance Sheets</p>{TEXT}",
        "# Balance Sheets",
    ),
    "find_headings": (f"<p><b>Our Mills</b></p>{TEXT}", "# Our Mills"),
    "find_list_items": ("<p>• Wool</p><p>• Flax</p>", "- Wool\n- Flax"),
    "set_indents": ("<p>Mills</p><p style='margin-left:20pt'>Looms</p>", "&emsp;Looms"),
    "drop_drawn_rules": (
        table("|2024|2023", "|-----|-----", "Cash|410|388"),
        "|2024|2023|\n|-|-|-|",
    ),
    "attach_signs": (table("Loss|$|(1,234|)", "Gain|$|56|"), "|Loss|$(1,234)|"),
    "merge_columns": (table("Cash||410", "Stock||77"), "|Cash|410|"),
    "find_header": (table(HEADER, "Cash|410|388"), UNDER_YEARS),
    "cut_at_further_headers": (
        table(HEADER, "Sales|410|388", "|<b>2022|<b>2021", "Sales|77|64"),
        lines("|Sales|410|388|", "", "", "| |**2022**|**2021**|", "|-|-|-|"),
    ),
    "unwrap_header_cells": (table("|<b>Mean<br>Price", "Wool|410"), "|**Mean Price**|"),
    "join_header_lines": (table("|<b>Mean", "|<b>price", "Wool|410"), "|**Mean price**|"),
    "shape_inner_tables": (
        table("Wool|Grade|" + table("Fine|$|410", "Coarse|$|77"), "Flax|Grade|None"),
        "Fine \\| $410",
    ),
    "join_wrapped_labels": (table("Cost of<br>sales|410", "Rent|77"), "|Cost of sales|"),
    "remove_dot_leaders": (table("Cash.......|410", "Stock|77"), "|Cash|410|"),
    "indent_labels": (
        table("Assets|410", "{style='padding-left:20pt'}Cash|77"),
        "|&emsp;Cash|77|",
    ),
}


def test_every_rule_has_an_example():
    assert sorted(rule.__name__ for rule, _ in RULES + TABLE_RULES) == sorted(EXAMPLES)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_rule_shows_in_its_example(name):
    html, shown = EXAMPLES[name]
    assert shown in markdown(html)

    rules = next(each for each in (RULES, TABLE_RULES) if any(x.__name__ == name for x, _ in each))
    whole = list(rules)
    rules[:] = [(rule, languages) for rule, languages in whole if rule.__name__ != name]
    try:
        assert shown not in filingmill.convert(f"<html><body>{html}".encode()).markdown
    finally:
        rules[:] = whole
