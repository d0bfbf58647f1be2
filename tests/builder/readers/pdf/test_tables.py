"""What is a table on a PDF's page, and what is not."""

from pdfs import box, drawn, figure, grid, rule, text

import filingmill

ROWS = [("Sales", "8,410", "7,905"), ("Firing", "(9,644)", "(7,318)"), ("Rent", "240", "31")]


def convert(*pages, **settings):
    filing = filingmill.convert(drawn(*pages, **settings))
    assert (filing.audit.missing, filing.audit.plain) == ((), 0)
    return filing


def grids(*pages, **settings):
    return [table.grid() for table in convert(*pages, **settings).tables]


def body(rows, top, rights=(400, 480, 560), step=14):
    return "".join(
        text(label, 72, top + step * at)
        + "".join(figure(x, right, top + step * at) for x, right in zip(rest, rights, strict=False))
        for at, (label, *rest) in enumerate(rows)
    )


def cells(rows, xs, top, step=20):
    return "".join(
        text(words, x + 4, top + step * at)
        for at, row in enumerate(rows)
        for words, x in zip(row, xs, strict=False)
    )


def test_a_sentence_parts_two_tables():
    sentence = "The following table presents the income of the two mills for the year (in tons):"
    page = body(ROWS, 100) + text(sentence, 72, 150) + body(ROWS, 172)
    assert grids(page) == [list(map(list, ROWS))] * 2


def test_a_caption_is_no_row():
    page = text("Table 6:", 72, 86) + text("Sales and costs of the two mills", 135, 86)
    assert grids(page + body(ROWS, 100)) == [list(map(list, ROWS))]


def test_a_caption_and_a_source_inside_the_border_are_no_rows():
    xs = (72, 172, 272, 372)
    page = grid((72, 372), (80, 180)) + grid(xs, (100, 120, 140, 160)) + cells(ROWS, xs, 114)
    page += text("Table 2 Costs", 80, 94) + text("Source: the mill's books", 80, 174)
    assert grids(page) == [list(map(list, ROWS))]


def test_groups_of_digits_are_one_figure():
    rows = [("Looms", "15 455", "13 951"), ("Spindles", "35 190", "44 307")]
    assert grids(body(rows, 100)) == [list(map(list, rows))]


def test_a_raised_bracket_stays_with_its_figure():
    page = body(ROWS, 100) + text("Tolls", 72, 142) + figure("(31", 397, 145.5)
    page += text(")", 398, 142) + figure("12", 480, 145.5)
    assert grids(page)[0][-1] == ["Tolls", "(31)", "12"]


def test_a_chart_is_no_table():
    ticks = [(str(100 * n), str(5 * n), 300 - 30 * n) for n in range(6)]
    page = "".join(
        figure(one, 100, y) + rule(104, y - 3, 400, y - 3) + text(other, 406, y)
        for one, other, y in ticks
    )
    filing = convert(page + box(150, 200, 180, 297) + "f")
    assert not filing.tables
    assert "500 25" in filing.markdown


def test_evenly_falling_labels_with_figures_beside_them_are_a_table():
    rows = [(str(300 - 100 * n), f"{41 + n * n},250", f"{n}.7") for n in range(5)]
    page = body(rows, 100) + rule(72, 103, 480, 103)
    assert grids(page) == [list(map(list, rows))]


def test_a_box_of_figures_shares_the_labels_of_the_table_beside_it():
    ys = (100, 120, 140, 160)
    page = grid((72, 172, 272), ys) + grid((278, 350, 420), ys)
    rows = [("Mill", "Sales", "Wool", "Flax"), ("North", "41", "7", "9"), ("South", "52", "6", "8")]
    assert grids(page + cells(rows, (72, 172, 278, 350), 114)) == [list(map(list, rows))]


def test_labels_with_no_rules_between_them_follow_the_rows_of_their_figures():
    page = grid((72, 372), (100, 160)) + grid((172, 272, 372), (100, 120, 140, 160))
    assert grids(page + cells(ROWS, (72, 172, 272), 114)) == [list(map(list, ROWS))]


def test_paragraphs_that_start_together_are_rows():
    page = grid((72, 172, 372), (100, 120, 200)) + cells([("Kind", "Meaning")], (72, 172), 114)
    for top, label in ((134, "Major"), (172, "Minor")):
        lines = [(label, "Smoke from the mills"), ("", "and the dye works")]
        page += cells(lines, (72, 172), top, 11)
    meaning = "Smoke from the mills and the dye works"
    assert grids(page)[0][1:] == [["Major", meaning], ["Minor", meaning]]


def test_a_label_over_indented_rows_is_a_row_of_its_own():
    page = body(ROWS, 100) + text("Goods that were bought from the farms of the north", 72, 150)
    for top, label in ((162, "Wool"), (174, "Flax")):
        page += text(label, 80, top) + figure("12", 400, top) + figure("14", 480, top)
    assert [row[0] for row in grids(page)[0][-2:]] == ["Wool", "Flax"]


def test_a_header_off_the_middle_of_its_rule_heads_only_the_columns_around_it():
    rights = (200, 280, 360, 440, 520)
    page = text("Change", 412, 72) + rule(160, 75, 520, 75)
    names = [("", "2024", "2023", "Sum", "Mix", "Fee")]
    rows = [("North", "41", "38", "7.9", "5.0", "2.9"), ("South", "52", "50", "4.0", "3.0", "1.0")]
    assert grids(page + body(names + rows, 88, rights))[0][0][1:] == [
        "2024",
        "2023",
        *["Change"] * 3,
    ]


def test_the_rows_of_a_ruled_table_know_their_page():
    xs, head = (72, 172, 272, 372), ("Item", "2024", "2023")
    first = grid(xs, (640, 660, 680, 700)) + cells([head, *ROWS[:2]], xs, 654)
    second = grid(xs, (120, 140, 160)) + cells([head, ROWS[2]], xs, 134)
    filing = convert(first, second)
    assert filing.tables[0].grid() == [list(head), *map(list, ROWS)]
    assert filing.markdown[filing.pages[1].start :] == "|Rent|240|31|\n"


def refer(numbers):
    return " ".join(f"{n} 0 R" for n in numbers)


def tagged(rows, places):
    """A page with a heading and a table, whose cells are drawn at `places` in order."""
    words = ["Looms in use", *[cell for row in rows for cell in row]]
    page = "".join(
        f"/P <</MCID {n}>> BDC {text(word, *place)} EMC\n"
        for n, (word, place) in enumerate(zip(words, [(72, 70), *places], strict=True))
    )
    width, first = len(rows[0]), 8 + len(rows)
    parents = refer([6, *range(first, first + len(words) - 1)])
    on_page = f"/Pg {first + len(words) - 1} 0 R"
    more = [
        f"<</Type/StructTreeRoot/K[6 0 R 7 0 R]/ParentTree<</Nums[0[{parents}]]>>>>",
        f"<</S/H2/P 5 0 R{on_page}/K 0>>",
        f"<</S/Table/P 5 0 R/K[{refer(range(8, first))}]>>",
    ]
    for n in range(len(rows)):
        start = first + n * width
        more.append(f"<</S/TR/P 7 0 R/K[{refer(range(start, start + width))}]>>")
    more += [f"<</S/TD/P {8 + n // width} 0 R{on_page}/K {n + 1}>>" for n in range(len(words) - 1)]
    catalog = "/StructTreeRoot 5 0 R/MarkInfo<</Marked true>>"
    return convert(page, more=more, catalog=catalog, page="/StructParents 0")


def test_tags_give_a_heading_and_a_table_that_looks_alone_would_not():
    rows = [("North mill", "weaves wool"), ("South mill", "spins flax")]
    filing = tagged(rows, [(72, 100), (119, 100), (72, 112), (121, 112)])
    assert [table.grid() for table in filing.tables] == [list(map(list, rows))]
    assert filing.all_sections[0].title == "Looms in use"


def test_tags_that_the_page_belies_are_not_believed():
    rows = [("Sales", "Rent"), ("8,410", "240"), ("7,905", "31")]
    filing = tagged(rows, [(x, y) for x in (72, 300, 400) for y in (100, 114)])
    assert filing.tables[0].grid() == [["Sales", "8,410", "7,905"], ["Rent", "240", "31"]]


def test_currency_signs_that_have_slipped_stay_with_their_figures():
    page = body(ROWS, 100) + text("$", 350, 146) + text("$", 430, 146)
    assert grids(page + body([("Total", "41", "52")], 142))[0][-1] == ["Total", "$41", "$52"]


def test_a_title_and_what_stands_over_it_are_no_headers():
    page = text("Printed in May", 420, 54) + text("Statement of income", 72, 68)
    page += body([("", "2024", "2023"), *ROWS], 90)
    assert grids(page) == [[["", "2024", "2023"], *map(list, ROWS)]]


def test_a_table_goes_on_over_a_page_after_a_label():
    first = body([("", "2024", "2023"), *ROWS], 600) + text("Other costs:", 72, 660)
    more = [("Tolls", "14", "18"), ("Dyes", "61", "70")]
    (table,) = grids(first, body(more, 150))
    assert table[4:] == [["Other costs:", "", ""], *map(list, more)]


def test_a_label_that_is_centred_over_the_labels_is_no_header():
    page = body([("", "2024", "2023")], 86) + text("ASSETS", 250, 100) + body(ROWS, 114)
    assert grids(page)[0][:2] == [["", "2024", "2023"], ["ASSETS", "", ""]]
