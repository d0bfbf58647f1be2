"""The viewer's page, used in Chromium as a reader would use it."""

import shutil
import socket

import pytest
from pdfs import drawn
from pdfs import text as pdf_text
from submissions_made import document, submission

from filingmill import SetupError, view
from filingmill_builder.convert import document as documents
from filingmill_builder.view.sources import _indented
from filingmill_builder.writers import markdown as writer

TABLE = (
    "<table><tr><td></td><td>2024</td><td>2023</td></tr>"
    "<tr><td>Rope</td><td>310</td><td>275</td></tr><tr><td>Twine</td><td>42</td><td>57</td></tr>"
    "</table>"
)
TYPED = b"""\
                     STATEMENTS OF INCOME
                    (Dollars in thousands)

<TABLE>
<CAPTION>
                                   Year Ended December 31,
                                     1997          1996
                                     ----          ----
<S>                                <C>           <C>
Net sales ....................     $ 4,310       $ 4,310
Interest on Series 12 notes ..         (12)           --
Net income ...................     $   298       $   275
</TABLE>
"""
FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
# Scrolls to some words, or says how far they are below the top of their pane.
WORDS = """([side, words, scroll]) => {
    const pane = document.querySelector(`section:not([hidden]) .${side}`);
    const frame = pane.querySelector("iframe")?.contentDocument;
    const walker = document.createTreeWalker(frame ?? pane, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
        const range = new Range(), at = node.data.indexOf(words);
        if (at < 0) continue;
        range.setStart(node, at);
        range.setEnd(node, at + 1);
        const box = range.getClientRects()[0];
        if (!box) continue;
        const depth = box.top - (frame ? 0 : pane.getBoundingClientRect().top);
        if (scroll) (frame?.scrollingElement ?? pane).scrollTop += depth;
        return depth;
    }
    throw new Error(`${words} is not shown`);
}"""


@pytest.fixture(scope="module")
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("no Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program).new_page()


@pytest.fixture
def show(page, tmp_path):
    errors = []

    def note(error):
        errors.append(error)

    def open_view(source):
        page.goto(view(source, tmp_path / "page.html").path.as_uri())
        return page

    page.on("pageerror", note)
    yield open_view
    page.remove_listener("pageerror", note)
    assert not errors


@pytest.fixture
def report(show, examples):
    return show(examples / "filings" / "quillhaven-10-K.txt")


def scroll(page, side, words):
    page.evaluate(WORDS, [side, words, True])
    page.evaluate(FRAMES)


def at_top(page, words, sides=("source", "result")):
    page.evaluate(FRAMES)
    return all(abs(page.evaluate(WORDS, [side, words, False])) < 25 for side in sides)


def reading(page, figure):
    figure.scroll_into_view_if_needed()
    page.evaluate(FRAMES)
    figure.hover()
    lines = page.locator("#reading div:visible")
    return dict(lines.evaluate_all("all => all.map(x => [...x.children].map(y => y.textContent))"))


def test_source_and_conversion_stand_side_by_side_and_scroll_together(report):
    assert "audit passed" in report.inner_text("#figures")
    assert "graphic: logo.png" in report.text_content("#omitted")
    pair = report.locator("section:visible")
    frame, result = pair.frame_locator("iframe"), pair.locator(".result")
    assert pair.locator("iframe").bounding_box()["x"] < 300 < result.bounding_box()["x"]
    assert frame.locator("img").evaluate("picture => picture.naturalWidth") == 48
    assert result.locator("th[colspan='3']", has_text="Year Ended December 31,").count()
    scroll(report, "source", "Note 3. Fair Value")
    assert at_top(report, "Note 3. Fair Value")
    scroll(report, "result", "Total current assets")
    assert at_top(report, "Total current assets")

    report.uncheck("#together")
    scroll(report, "result", "Note 3. Fair Value")
    assert at_top(report, "Total current assets", ["source"])


def test_markdown_back_and_reload_keep_the_place_and_the_exhibit(report):
    scroll(report, "result", "Note 3. Fair Value")
    report.check("#raw")
    assert at_top(report, "Note 3. Fair Value")
    report.reload()
    assert report.is_checked("#raw")
    assert at_top(report, "Note 3. Fair Value")

    (label,) = report.locator("#document option", has_text="EX-21").all_text_contents()
    assert label.lower().startswith("ex-21: subsidiaries") and label.endswith("(ex21.htm)")
    report.select_option("#document", label=label)
    report.reload()
    assert "|Quillhaven Moorings AS|Norway|" in report.inner_text("section:visible .raw")
    report.go_back()
    assert at_top(report, "Note 3. Fair Value")
    report.uncheck("#raw")
    assert at_top(report, "Note 3. Fair Value")


def test_the_outline_the_pages_and_the_contents_links_lead_to_their_places(show):
    filler = "<p>The yard spun rope all year, and the loft sewed sails.</p>" * 30
    titles = ["Item 1. Business", "Item 2. Properties", "Item 3. Legal Proceedings"]
    links = [f'<tr><td><a href="#to%20{n}">Go to {n}</a><td>{n + 1}' for n in (1, 2, 3)]
    pages = [
        f'<hr style="page-break-after:always"><a name="to {n}"></a><p><b>{title}</b></p>{filler}'
        f"<p align=center>{n + 1}</p>"
        for n, title in enumerate(titles, 1)
    ]
    page = show(f"<table>{''.join(links)}</table>{''.join(pages)}".encode())
    page.locator(".drawn").get_by_text("Go to 2").click()
    assert at_top(page, titles[1])
    assert page.inner_text("nav [aria-current]") == titles[1]
    assert page.inner_text(".pages :checked") == "3"
    page.go_back()
    assert at_top(page, "Go to 1")
    page.frame_locator("iframe").get_by_text("Go to 3").click()
    assert at_top(page, titles[2])
    page.locator("nav.outline").get_by_text(titles[0]).click()
    assert at_top(page, titles[0])
    page.select_option(".pages", label="4")
    assert at_top(page, titles[2])


@pytest.mark.parametrize(
    "source",
    [
        "<title/><noscript>On</noscript><p>😀</p><style>p {{ margin: 3em }}</style><object>{html}",
        "<html><pre>{text}</pre></html>",
        "{text}",
        '<?xml version="1.0"?><yard>{xml}</yard>',
    ],
    ids=["html", "pre", "text", "xml"],
)
def test_sides_are_tied_in_each_format(show, source):
    lines = [f"Coil{n:03} was {'laid up and ' * (n < 40) * 4}sold." for n in range(120)]
    html = "".join(f"<p>{line}</p>" for line in lines)
    xml = "".join(f"<coil><name>{line}</name><length>9</length></coil>" for line in lines)
    page = show(source.format(html=html, text="\n\n\n\n".join(lines), xml=xml).encode())
    scroll(page, "result", "Coil060")
    assert at_top(page, "Coil060")


def test_a_pdfs_pages_are_drawn_and_tied_though_their_words_repeat(show):
    counts = [40, 1, 1, 40, 2, 40]
    pages = [
        "".join(pdf_text(f"The bond was renewed in week {n}.", 72, 90 + 15 * n) for n in range(x))
        for x in counts
    ]
    pages[3] += pdf_text("Halyard pledged the loft.", 72, 60)
    page = show(drawn(*pages))
    fourth = page.get_by_alt_text("Page 4")
    assert fourth.evaluate("picture => picture.naturalHeight") >= 1200
    page.locator("[data-sheet='4']").evaluate("sheet => sheet.scrollIntoView()")
    assert at_top(page, "Halyard pledged", ["result"])
    assert page.inner_text(".pages :checked") == "[4]"


@pytest.mark.parametrize(
    ("doctype", "mode"), [("", "BackCompat"), ("<!DOCTYPE html>", "CSS1Compat")]
)
def test_the_source_is_drawn_in_the_mode_that_it_was_written_for(show, doctype, mode):
    frame = show(f"{doctype}<html>{TABLE}".encode()).frame_locator("iframe")
    assert frame.locator("table").evaluate("table => table.ownerDocument.compatMode") == mode


def test_a_filing_runs_nothing_and_fetches_nothing(show):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x"
        run = "top.ran = 1"
        words = f'"&gt;&lt;img src={url} onerror="{run}"&gt;'
        page = show(
            submission(
                document(
                    f'<html><meta http-equiv="refresh" content="0;url={url}">'
                    f'<link rel="preconnect" href="{url}"><link rel="stylesheet" href="{url}">'
                    f'<style>@import "{url}"; p {{background: url({url})}}</style>'
                    f'<body onload="{run}"><script>{run}</script><script src="{url}"></script>'
                    f'<img src="{url}" onerror="{run}" name="querySelectorAll">'
                    f'<iframe src="{url}"></iframe>'
                    f'<svg onload="{run}"><image xlink:href="{url}"/></svg>'
                    f'<h1>{words}</h1><p><a href="{url}">Link</a> {words} {{{{ 6 * 7 }}}}</p>'
                    + TABLE.replace("Rope", words),
                    name=f"<img src={url}>",
                    description=f"</option></select><script>{run}</script>",
                ),
                document(f"See </pre><script>{run}</script>", "EX-99"),
                document(
                    f'<?xml version="1.0"?><note><![CDATA[</pre><script>{run}</script>]]></note>',
                    "EX-98",
                ),
            )
        )
        page.locator("section:visible").frame_locator("iframe").get_by_text("Link").click()
        page.locator(".link").first.click()
        assert "<img src=" in reading(page, page.locator("td", has_text="310"))["Row"]
        assert "</select><script>" in page.inner_text("section:visible nav")
        assert '"> {{ 6 * 7 }}' in page.inner_text("section:visible .drawn")
        page.select_option("#document", index=2)
        page.select_option("#document", index=3)
        assert "</pre><script>" in page.inner_text("section:visible .source")
        page.wait_for_timeout(200)
        assert page.evaluate("window.ran") is None
        assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_findings_are_listed_and_marked_on_both_sides(show, monkeypatch):
    write_paragraph, write_table = writer._paragraph, writer.write_table
    monkeypatch.setattr(writer, "_paragraph", lambda *x: write_paragraph(*x).replace(" old", ""))
    monkeypatch.setattr(writer, "write_table", lambda *x: write_table(*x).replace("42|57", "57|42"))
    filler = "<p>Sales rose by 42 coils.</p>" * 60
    page = show(f"{filler}<p>The old loft burned.</p>{TABLE}".encode())
    assert "audit failed" in page.inner_text("#figures")
    marks = page.frame_locator("iframe").locator("mark")
    assert marks.first.inner_text() == "old"
    rows = marks.evaluate_all("all => all.slice(1).map(mark => mark.closest('tr').textContent)")
    assert set(rows) == {"Twine4257"}
    assert page.locator(".drawn [data-finding]").count() == 2
    assert page.locator(".raw mark").all_text_contents() == ["The loft burned.", "|Twine|57|42|"]
    page.locator("#missing").get_by_text('lost "old"').click()
    assert at_top(page, "loft burned")


def test_a_finding_is_marked_in_its_own_exhibit(show, monkeypatch):
    write = documents.write
    monkeypatch.setattr(documents, "write", lambda *x: write(*x).replace("loft burned", " " * 11))
    exhibit = document("Sales rose.\nThe loft burned down.", "EX-99", "news.txt")
    page = show(submission(document("The yard was sold."), exhibit))
    page.locator("#missing a").click()
    assert page.inner_text("#document :checked") == "⚠ EX-99 (news.txt)"
    assert page.inner_text("section:visible .source mark") == "loft burned"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (b'<?xml version="1.0"?><yard><a>Rope</a><b>Halyard</b></yard>', "Halyard"),
        (drawn(pdf_text("Rope rose.", 72, 90), pdf_text("Halyard fell.", 72, 90)), "Page 2"),
    ],
    ids=["xml", "pdf"],
)
def test_a_finding_is_marked_at_its_value_or_page(show, monkeypatch, source, text):
    write = documents.write
    monkeypatch.setattr(documents, "write", lambda *x: write(*x).replace("Halyard", "Lanyard"))
    marked = show(source).locator(".source mark, .source [data-finding] img")
    assert marked.evaluate("one => one.alt ?? one.textContent") == text


def test_a_block_that_fell_back_is_marked(show, monkeypatch):
    lay_out = documents.lay_out

    def lossy(reading):
        blocks = lay_out(reading)
        blocks[1].runs[0].text = "The loft."
        return blocks

    monkeypatch.setattr(documents, "lay_out", lossy)
    page = show(b"<p>Sales rose.</p><p>The loft burned.</p><p>Costs fell.</p>")
    assert page.locator("[data-plain]").all_text_contents() == ["The loft burned."]
    assert "The loft burned." in page.text_content("#plain a")


def test_pointing_at_a_figure_shows_its_reading(show):
    dated = TABLE.replace("202", "Year ended June 30, 202").replace("42", "(42)")
    page = show(f"<p>(Dollars in millions)</p>{dated}<p>Staff</p>{TABLE}".encode())
    shown = reading(page, page.locator(".drawn td", has_text="(42)"))
    assert (shown["Value"], shown["Unit"], shown["Row"]) == ("-42,000,000", "USD", "Twine")
    assert shown["Period"] == "12 months to 2024-06-30"
    assert "in millions" in shown["Scale read from"]
    assert "June 30, 2024" in shown["Period read from"]
    page.hover("h1")
    assert page.is_hidden("#reading")


def test_fixed_width_figures_have_readings_and_their_labels_have_none(show):
    page = show(TYPED)
    figures = page.locator(".drawn [data-reading]")
    assert figures.all_text_contents() == ["4,310", "4,310", "12", "--", "298", "275"]
    assert figures.nth(2).evaluate("span => span.previousSibling.data").endswith("(")
    assert reading(page, figures.nth(1))["Period"] == "12 months to 1996-12-31"
    assert reading(page, figures.nth(2))["Value"] == "-12,000"
    assert "<CAPTION>" in page.inner_text(".source")


@pytest.mark.parametrize(
    ("xml", "lines"),
    [
        ('<a x=">"><b>1</b>\n<c/></a>', ['<a x=">">', "  <b>1</b>", "  <c/>", "</a>"]),
        (
            "<a><!-- <b> --><b><![CDATA[<i>]]></b>",
            ["<a>", "  <!-- <b> -->", "  <b><![CDATA[<i>]]></b>"],
        ),
        ("<a>1 < 2<b>x</b></a></a>", ["<a>", "  1", "  < 2", "  <b>x</b>", "</a>", "</a>"]),
    ],
)
def test_xml_is_indented_whether_well_formed_or_not(xml, lines):
    assert list(_indented(xml)) == lines


def test_a_form_is_shown_indented_and_a_bulk_table_as_its_markdown(show, examples, monkeypatch):
    monkeypatch.setattr(writer, "_BULK", 0)
    page = show(examples / "filings" / "quillhaven-form-4.txt")
    assert "\n  <issuer>\n    <issuerCik>" in page.inner_text("section:visible .source")
    assert "|-|" in page.inner_text("section:visible .drawn")


@pytest.mark.parametrize(
    "name", ["hwp/annex1.hwp", "hwp/caption.hwpx", "dart/hyunil_audit_2015.zip"]
)
def test_korean_formats(show, corpus, name):
    page = show(corpus / "korea" / name)
    assert page.locator("section:visible .source table").count()
    assert page.locator("section:visible .source [data-at]").count()
    assert "audit passed" in page.inner_text("#figures")


def test_the_command_prints_the_pages_path(cli, tmp_path):
    (tmp_path / "a.htm").write_text(TABLE, "utf-8")
    run = cli("view", "a.htm", cwd=tmp_path)
    assert (run.returncode, run.stdout) == (0, "a.htm.view.html\n")
    assert "Twine" in (tmp_path / "a.htm.view.html").read_text("utf-8")
    with pytest.raises(SetupError, match="is an input"):
        view(tmp_path / "a.htm", tmp_path / "a.htm")
    view(tmp_path / "a.htm", tmp_path / "a.htm.view.html")
    with pytest.raises(SetupError, match="no earlier result"):
        view(b"<p>Rope.</p>", tmp_path / "a.htm")
    assert view(tmp_path / "a.htm", f"{tmp_path}/new/").path == tmp_path / "new/a.htm.view.html"
