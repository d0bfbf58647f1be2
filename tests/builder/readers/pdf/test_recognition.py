"""PDFs with no text layer, and the engines that read them."""

import base64
import io
import shutil

import pypdfium2
import pytest
from model_server import ModelServer, completion, ocr_response
from pages import PROSE
from pdfs import drawn, text

import filingmill
from filingmill_builder.convert import recognition

TABLE = "<table><tr><td></td><td>2024</td></tr><tr><td>Sales</td><td>1,204</td></tr></table>"


def scanned(*pages):
    """Pictures of pages with these words. A page with none is blank."""
    source = pypdfium2.PdfDocument(drawn(*[text(words, 72, 100, 24) for words in pages]))
    pictures = [page.render(scale=1.5).to_pil().convert("L") for page in source]
    file = io.BytesIO()
    pictures[0].save(file, "PDF", resolution=108, save_all=True, append_images=pictures[1:])
    return file.getvalue()


def pages_in(request):
    data = base64.b64decode(request.json["document"]["document_url"].split(",")[1])
    return data.count(b"/MediaBox")


@pytest.fixture
def server(monkeypatch):
    def answer(request):
        if len(server.requests) == 1:
            return 429, b"slow down", {"Retry-After": "0.01"}
        if request.path.endswith("/ocr"):
            page = (f"{PROSE}\n\n[tbl-0.html](tbl-0.html)\n\n{PROSE}", {"tbl-0.html": TABLE})
            return ocr_response([page] * pages_in(request))
        return completion(TABLE)

    with ModelServer(answer) as server:
        for service in ("OPENAI", "MISTRAL"):
            monkeypatch.setenv(f"{service}_BASE_URL", server.url)
            monkeypatch.setenv(f"{service}_API_KEY", "key")
        recognition._engine.cache_clear()
        yield server


def test_with_no_engine_a_scan_is_a_placeholder_that_says_what_to_do():
    result = filingmill.convert(scanned("Net sales rose"))

    assert (result.complete, result.has_text) == (False, False)
    assert "page 1 is a picture" in result.markdown
    assert "--ocr" in result.unread[0]


def test_mistral_gets_ten_pages_a_batch_no_blank_page_and_no_page_twice(server, tmp_path):
    data = scanned(*[f"Page number {n} of the report" for n in range(12)], "")

    first = filingmill.convert(data, ocr="mistral", ocr_cache=tmp_path)
    sent = sorted(map(pages_in, server.requests[1:]))
    again = filingmill.convert(data, ocr="mistral", ocr_cache=tmp_path)

    assert (sent, len(server.requests)) == ([2, 10], 3)
    assert (first.complete, first.has_ocr, first.audit.ocr_pages) == (True, True, 12)
    assert first.markdown.count("|Sales|1,204|") == 12
    assert "is not audited" in first.markdown
    assert again.markdown == first.markdown


def test_the_budget_caps_the_pages_and_the_rest_is_named(server, tmp_path):
    data = scanned("The first page here", "The second page here")

    result = filingmill.convert(data, ocr="openai:seer", ocr_budget=1, ocr_cache=tmp_path)

    assert (result.audit.ocr_pages, result.complete) == (1, False)
    assert "page 2" in result.unread[0]
    assert "--ocr-budget" in result.unread[0]


def test_a_page_with_text_goes_to_the_engine_only_when_asked(server, tmp_path):
    data = drawn(text("Net sales rose this year", 72, 100, 24))

    own = filingmill.convert(data, ocr="openai:seer", ocr_cache=tmp_path)
    assert (own.has_ocr, server.requests) == (False, [])
    read = filingmill.convert(data, ocr="openai:seer", ocr_all=True, ocr_cache=tmp_path)
    assert "|Sales|1,204|" in read.markdown


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")
def test_tesseract_reads_a_scan(tmp_path):
    result = filingmill.convert(scanned("Net sales rose"), ocr="tesseract", ocr_cache=tmp_path)
    assert "Net sales rose" in result.markdown


def test_hangul_drawn_as_paths_is_noticed(corpus):
    result = filingmill.convert(corpus / "korea" / "needs-ocr" / "outlined_petfood_press.pdf")
    assert "drawn as paths" in result.unread[0]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion("Net sales", "length"), "cut off at its token limit"),
        (completion("Net sales", "content_filter"), "content filter"),
        (completion("I'm sorry, but I can't assist with that."), "refused"),
        ((400, {"message": "too many pixels"}, {}), "too many pixels"),
    ],
)
def test_a_page_with_no_whole_answer_is_unread_and_is_asked_again(
    monkeypatch, tmp_path, reply, cause
):
    replies, data = [reply, completion(TABLE)], scanned("Net sales rose")
    with ModelServer(lambda _: replies.pop(0)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        recognition._engine.cache_clear()
        first, again = (filingmill.convert(data, ocr="openai:m", ocr_cache=tmp_path) for _ in "12")

    assert (first.complete, first.has_text, again.complete) == (False, False, True)
    assert cause in first.unread[0]
