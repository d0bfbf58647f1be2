"""The audit of a PDF, on Markdown that is right, damaged, or another converter's."""

import pytest
from pdfs import drawn, figure, rule, text

import filingmill

ROWS = [
    ("Sales", "8,410", "7,905"),
    ("Firing costs", "(644)", "-"),
    ("Rent", "240", ""),
    ("Tolls", "31", "31"),
]
PAGE = (
    text("The mill paid $40 for wool and $75 for flax, and it sold all of the", 72, 100)
    + text("cloth that it wove.", 72, 112)
    + text("No loom stood idle in the year.", 72, 140)
    + text("Year ended", 390, 166, bold=True)
    + rule(350, 169, 480, 169)
    + "".join(text(year, x, 180, bold=True) for year, x in (("2024", 378), ("2023", 458)))
    + "".join(
        text(label, 72, 194 + 14 * at)
        + figure(first, 400, 194 + 14 * at)
        + figure(second, 480, 194 + 14 * at)
        for at, (label, first, second) in enumerate(ROWS)
    )
)
FIRST = (
    "The mill paid $40 for wool and $75 for flax, and it sold all of the cloth that it wove.\n\n"
)
SECOND = "No loom stood idle in the year.\n\n"
HEADER = "| |Year ended||\n| |2024|2023|\n|-|-|-|\n"
BODY = "|Sales|8,410|7,905|\n|Firing costs|(644)|-|\n|Rent|240| |\n|Tolls|31|31|\n"
RIGHT = FIRST + SECOND + HEADER + BODY


def kinds(markdown, *pages):
    return {each.kind for each in filingmill.audit(drawn(*pages or [PAGE]), markdown).findings}


def test_right_markdown_passes_in_either_dialect():
    filled = "| | Year ended 2024 | Year ended 2023 |\n|---|---|---|\n"
    assert kinds(RIGHT) == kinds(RIGHT.replace(HEADER, filled)) == set()


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("all of the", "of the", "lost"),
        ("it sold", "it never sold", "added"),
        ("the cloth", "thecloth", "added"),
        ("$40 for wool and $75", "$75 for wool and $40", "moved"),
        (FIRST + SECOND, SECOND + FIRST, "moved"),
        (SECOND, SECOND * 2, "added"),
        ("8,410", "8,41.0", "lost"),
        ("(644)", "644", "lost"),
        ("|240| |", "| |240|", "misplaced"),
        ("|240| |", "|240|240|", "added"),
        ("8,410|7,905", "7,905|8,410", "misplaced"),
        ("8,410|7,905", "8,410 7,905| ", "misplaced"),
        ("2024|2023", "2023|2024", "misplaced"),
        ("Year ended||", "Year ended| |", "misplaced"),
        ("|Rent|240| |\n|Tolls|", "|Tolls|240| |\n|Rent|", "misplaced"),
        ("|Rent|240| |\n|Tolls|31|", "|Rent Tolls|240 31|", "misplaced"),
        ("|Rent|240|", "|Rent| | |\n| |240|", "misplaced"),
        ("|-|-|-|\n", "|-|-|-|\n\n|-|-|-|\n", "misplaced"),
        (HEADER + BODY, (HEADER[:-8] + BODY).replace("|", " ").replace("\n", "\n\n"), "misplaced"),
    ],
)
def test_damage_is_noticed(old, new, kind):
    assert old in RIGHT
    assert kind in kinds(RIGHT.replace(old, new))


def test_a_column_is_read_before_the_one_to_its_right():
    left, right = (
        ["Wool came from the north.", "It was dear."],
        ["Flax came by sea.", "It was not."],
    )
    page = "".join(
        text(line, x, 200 + 30 * at)
        for lines, x in ((left, 72), (right, 320))
        for at, line in enumerate(lines)
    )
    assert kinds("\n\n".join(left + right), page) == set()
    assert kinds("\n\n".join(left[::-1] + right), page) == {"moved"}


def test_only_page_numbers_and_later_copies_of_a_running_title_may_go():
    bodies = ["Wool was dear.", "Flax was cheap.", "Silk was scarce."]
    pages = [
        text("Harrow Mills Inc.", 72, 40) + text(words, 72, 200) + text(str(number), 300, 760)
        for number, words in enumerate(bodies, 1)
    ]
    assert kinds("\n\n".join(["Harrow Mills Inc.", *bodies]), *pages) == set()
    assert kinds("\n\n".join(bodies), *pages) == {"lost"}
