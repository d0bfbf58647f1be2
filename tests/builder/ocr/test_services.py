"""The remote engines, through their real SDKs, against a server on loopback."""

import base64
import time

import pytest
from model_server import ModelServer, completion, ocr_response

from filingmill_builder.base.errors import InputError, ServiceError, SetupError
from filingmill_builder.ocr import PDF, chat, mistral, open_engine

TABLE = "<table><tr><td>Revenue</td><td>1,204</td></tr></table>"
KEY = "secret-key"
SOON = {"Retry-After": "0.01"}
ANSWERS = {"openai:seer": completion(TABLE), "mistral": ocr_response([TABLE])}
both = pytest.mark.parametrize("spec", ANSWERS)


@pytest.fixture
def serve(monkeypatch):
    """Start a server that gives `replies` in turn, and the last one from then on."""
    servers = []
    monkeypatch.setattr(chat, "RETRIES", 2)

    def serve(*replies):
        waiting = list(replies)
        server = ModelServer(lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0])
        servers.append(server.__enter__())
        for service in ("OPENAI", "MISTRAL"):
            monkeypatch.setenv(f"{service}_BASE_URL", server.url)
            monkeypatch.setenv(f"{service}_API_KEY", KEY)
        return server

    yield serve
    for server in servers:
        server.__exit__()


def test_mistral_is_asked_for_ocr_3_with_html_tables(serve):
    page = ("# Results\n\n[tbl-0.html](tbl-0.html)\n\nSee [us](a.htm).", {"tbl-0.html": TABLE})
    server = serve(ocr_response([page, ("Unlinked", {"tbl-1.html": TABLE})]))
    reply = open_engine("mistral").read(b"%PDF", PDF)
    (request,) = server.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/ocr", f"Bearer {KEY}")
    assert (request.json["model"], request.json["table_format"]) == ("mistral-ocr-2512", "html")
    assert request.json["document"]["document_url"] == "data:application/pdf;base64,JVBERg=="
    assert [page.split() for page in reply.pages] == [
        ["#", "Results", TABLE, "See", "[us](a.htm)."],
        ["Unlinked", TABLE],
    ]
    assert reply.raw["usage_info"]["pages_processed"] == 2


def test_a_vision_model_gets_the_prompt_and_the_picture(serve):
    server = serve(completion(f"<think>Is it |a|b|?</think>\n{TABLE}", "length"))
    engine = open_engine("openai:org/seer:7b")
    reply = engine.read(b"picture")
    text, image = server.requests[0].json["messages"][0]["content"]
    assert server.requests[0].json["model"] == "org/seer:7b"
    assert text["text"] == engine.prompt
    assert base64.b64decode(image["image_url"]["url"].split(",")[1]) == b"picture"
    assert (reply.pages, reply.stop) == ([TABLE], "cut_off")
    assert (reply.input_tokens, reply.output_tokens) == (100, 20)


def test_a_reply_with_no_text_and_no_usage_is_an_empty_answer(serve):
    serve(completion(None, usage=None))
    reply = open_engine("openai:seer").read(b"picture")
    assert (reply.pages, reply.input_tokens) == ([""], None)


@both
@pytest.mark.parametrize("trouble", [(503, b"busy", SOON), None], ids=["503", "hang-up"])
def test_passing_trouble_is_retried(serve, spec, trouble):
    server = serve(trouble, ANSWERS[spec])
    assert open_engine(spec).read(b"picture").pages == [TABLE]
    assert len(server.requests) == 2


@both
def test_a_rate_limit_is_waited_out_and_is_no_part_of_the_latency(serve, spec):
    serve((429, {}, {"Retry-After": "1"}), ANSWERS[spec])
    engine = open_engine(spec)
    start = time.perf_counter()
    reply = engine.read(b"picture")
    assert time.perf_counter() - start - reply.seconds >= 1


@both
@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        ((500, b"broken", SOON), ServiceError, "500: broken"),
        ((400, {"message": "no such option"}, {}), InputError, "no such option"),
        ((400, {"message": "temperature is fixed"}, {}), SetupError, "temperature is fixed"),
        ((400, {"type": "invalid_model", "code": "1500"}, {}), SetupError, "retired or misspelled"),
        ((401, {"message": f"bad key {KEY}"}, {}), SetupError, r"bad key \[key\].*check the key"),
        ((404, b"", {}), SetupError, "the model's name"),
        ((413, b"too large", {}), InputError, "too large"),
        ((200, b"<h1>Gateway</h1>", {"Content-Type": "text/html"}), ServiceError, "."),
        ((200, b'{"cut', {}), ServiceError, "."),
        ({"error": {"message": "overloaded"}}, ServiceError, "."),
        ({"choices": [None], "pages": [None]}, ServiceError, "."),
        ({"choices": [], **ocr_response([])}, ServiceError, "."),
    ],
)
def test_each_failure_has_its_kind(serve, monkeypatch, spec, reply, error, message):
    monkeypatch.setattr(mistral, "RETRY_MILLISECONDS", 1)
    serve(reply)
    with pytest.raises(error, match=message):
        open_engine(spec).read(b"picture")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("mistral", "set MISTRAL_API_KEY"),
        ("openai:seer", "OPENAI_API_KEY, or OPENAI_BASE_URL"),
        ("openai:", "use mistral, openai:MODEL or tesseract"),
        ("seer", "no OCR engine is called 'seer'"),
    ],
)
def test_what_is_missing_is_named(monkeypatch, spec, message):
    for name in ("MISTRAL_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(SetupError, match=message):
        open_engine(spec)


@both
def test_an_address_with_no_scheme_is_a_wrong_setup(serve, monkeypatch, spec):
    address = serve(ANSWERS[spec]).url.removeprefix("http://")
    for service in ("OPENAI", "MISTRAL"):
        monkeypatch.setenv(f"{service}_BASE_URL", address)
    with pytest.raises(SetupError, match="_BASE_URL must start with http"):
        open_engine(spec)


def refusal():
    reply = completion(None)
    reply["choices"][0]["message"]["refusal"] = "No."
    return reply


@pytest.mark.parametrize(
    ("reply", "stop"),
    [
        (completion(TABLE), None),
        (completion("I cannot help noting that sales rose.\n\n" + TABLE), None),
        (completion("<think>The first row", "length"), "cut_off"),
        (completion(TABLE, "content_filter"), "filtered"),
        ((400, {"error": {"code": "content_filter", "message": "no"}}, {}), "filtered"),
        (refusal(), "refused"),
        (completion("I'm sorry, but I can't assist with that."), "refused"),
    ],
)
def test_a_reply_says_why_it_is_no_whole_answer(serve, reply, stop):
    serve(reply)
    assert open_engine("openai:seer").read(b"picture").stop == stop


def test_temperature_and_token_limit_are_sent_only_if_given(serve):
    server = serve(completion(TABLE))
    open_engine("openai:seer").read(b"picture")
    open_engine("openai:seer", 0, 500).read(b"picture")
    plain, set_ = (request.json for request in server.requests)
    assert plain.keys() == {"model", "messages"}
    assert (set_["temperature"], set_["max_tokens"]) == (0, 500)
    with pytest.raises(SetupError, match="takes no temperature"):
        open_engine("mistral", 0)
