import shutil
import socket

import pytest
from submissions_made import document, pdf, submission

from filingmill import SetupError, view
from filingmill_builder.convert import document as documents

TABLE = (
    "<table><tr><td></td><td>2024</td><td>2023</td></tr>"
    "<tr><td>Rope</td><td>310</td><td>275</td></tr><tr><td>Twine</td><td>42</td><td>57</td></tr>"
    "</table>"
)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("no Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    page = browser.new_page()

    def open_view(source):
        page.goto(view(source, tmp_path / "page.html").path.as_uri())
        return page

    yield open_view
    page.close()


def test_source_and_conversion_stand_side_by_side_and_scroll_together(show, examples):
    page = show(examples / "filings" / "quillhaven-10-K.txt")
    assert "audit passed" in page.inner_text("#figures")
    assert "graphic: logo.png" in page.text_content("#omitted")
    pair = page.locator("section:visible")
    frame, result = pair.frame_locator("iframe"), pair.locator(".result")
    assert pair.locator("iframe").bounding_box()["x"] < 100 < result.bounding_box()["x"]
    assert frame.locator("img").evaluate("picture => picture.naturalWidth") == 48
    assert result.locator("th[colspan='3']", has_text="Year Ended December 31,").count()

    frame.get_by_text("Note 3. Fair Value").evaluate("title => title.scrollIntoView()")
    twin = result.locator(".drawn").get_by_text("Note 3. Fair Value").element_handle()
    page.wait_for_timeout(100)
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert abs(twin.bounding_box()["y"] - result.bounding_box()["y"]) < 30

    page.select_option("#document", label="EX-21 ex21.htm")
    page.check("#raw")
    assert "|Quillhaven Moorings AS|Norway|" in page.inner_text("section:visible .raw")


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
        page = show(
            submission(
                document(
                    f'<html><meta http-equiv="refresh" content="0;url={url}">'
                    f'<link rel="preconnect" href="{url}"><link rel="stylesheet" href="{url}">'
                    f'<style>@import "{url}"; p {{background: url({url})}}</style>'
                    f'<body onload="{run}"><script>{run}</script><script src="{url}"></script>'
                    f'<img src="{url}" onerror="{run}"><iframe src="{url}"></iframe>'
                    f'<svg onload="{run}"><image xlink:href="{url}"/></svg>'
                    f'<p><a href="{url}">Link</a> &lt;img src={url} onerror="{run}"&gt;</p>',
                    name=f"<img src={url}>",
                    description=f"</option></select><script>{run}</script>",
                ),
                document(f"See </pre><script>{run}</script>", "EX-99"),
            )
        )
        page.locator("section:visible").frame_locator("iframe").get_by_text("Link").click()
        page.locator(".link").first.click()
        page.wait_for_timeout(200)
        assert page.evaluate("window.ran") is None
        assert page.locator("script").count() == 1
        assert "<img src=" in page.inner_text("section:visible .drawn")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_what_is_missing_is_listed_and_marked(show, monkeypatch):
    write = documents.write

    def lossy(*arguments):
        return write(*arguments).replace("The loft burned.", "").replace("42|57", "57|42")

    monkeypatch.setattr(documents, "write", lossy)
    page = show(f"<p>Sales rose.</p><p>The loft burned.</p>{TABLE}".encode())
    assert "audit failed" in page.inner_text("#figures")
    assert "loft" in page.inner_text("#missing")
    marked = page.frame_locator("iframe").locator("[data-lost]").all_text_contents()
    assert marked == ["The loft burned.", "Twine4257"]
    assert show(b"Sales rose.\nThe loft burned.\n").inner_text("mark").strip() == "The loft burned."


def test_a_pdfs_pages_are_drawn(show):
    page = show(pdf("The bond was renewed."))
    assert page.locator(".page").evaluate("picture => picture.naturalHeight") >= 1200
    assert "The bond was renewed." in page.inner_text(".drawn")


@pytest.mark.parametrize("name", ["odderby-10-K-1997.txt", "quillhaven-form-4.txt"])
def test_text_and_xml_are_shown_as_filed(show, examples, name):
    source = show(examples / "filings" / name).inner_text("section:visible .source")
    assert "<CAPTION>" in source or "<ownershipDocument>" in source


@pytest.mark.parametrize(
    "name", ["hwp/annex1.hwp", "hwp/caption.hwpx", "dart/hyunil_audit_2015.zip"]
)
def test_korean_formats(show, corpus, name):
    page = show(corpus / "korea" / name)
    assert page.locator("section:visible .source table").count()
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
