import json
import logging
import traceback
from datetime import date

import pytest
from submissions_made import zipped

import filingmill
from filingmill import ServiceError, SetupError
from filingmill_builder.fetch import client

KEY = "5e" * 20
COMPANIES = [
    ("00990001", "가람해운", "990010"),
    ("00990002", "누리", " "),
    ("00990003", "누리", " "),
]
RECEIPTS = [f"20240{month}15{number:06}" for month in (1, 7) for number in range(3)]


def status(code):
    return f'<?xml version="1.0"?><result><status>{code}</status><message/></result>'.encode()


def search(query):
    """Two filings a page, and no more than three months without a company."""
    first, last = query["bgn_de"], query["end_de"]
    if (
        "corp_code" not in query
        and (date.fromisoformat(last) - date.fromisoformat(first)).days > 89
    ):
        return b'{"status":"100","message":""}'
    found = [{"rcept_no": receipt} for receipt in RECEIPTS if first <= receipt[:8] <= last]
    if not found:
        return b'{"status":"013","message":""}'
    start = 2 * (int(query["page_no"]) - 1)
    page = {"status": "000", "total_page": (len(found) + 1) // 2, "list": found[start : start + 2]}
    return json.dumps(page).encode()


@pytest.fixture
def fetch(site, tmp_path):
    entry = (
        "<list><corp_code>{}</corp_code><corp_name>{}</corp_name><stock_code>{}</stock_code></list>"
    )
    codes = f"<result>{''.join(entry.format(*company) for company in COMPANIES)}</result>"
    site.files["/api/corpCode.xml"] = zipped({"CORPCODE.xml": codes})
    site.files["/api/list.json"] = search
    site.files["/api/document.xml"] = lambda query: zipped(
        {f"{query['rcept_no']}.xml": "<DOCUMENT/>"}
    )

    def run(**arguments):
        settings = {"key": KEY, "server": site.url, "start": "2024-01-01", "end": "2024-12-31"}
        return filingmill.fetch.dart(tmp_path, **settings | arguments)

    return run


def test_a_year_is_searched_in_windows_and_pages(fetch):
    assert [path.stem for path in fetch().saved] == RECEIPTS
    assert len(fetch().present) == len(RECEIPTS)


@pytest.mark.parametrize("company", ["00990001", "990010", "가람해운"])
def test_a_company_by_either_code_or_its_name(site, fetch, company):
    assert len(fetch(companies=company, kinds="a001", start=None).saved) == len(RECEIPTS)
    searches = [request.query for request in site.requests if request.path == "/api/list.json"]
    assert {(each["corp_code"], each["pblntf_detail_ty"]) for each in searches} == {
        ("00990001", "A001")
    }


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"companies": "누리"}, "00990002.*00990003"),
        ({"companies": "없음"}, "knows no company"),
        ({"kinds": "annual"}, "not a kind"),
        ({"key": None}, "DART_API_KEY"),
        ({"start": None}, "say what to fetch"),
    ],
)
def test_wrong_arguments(fetch, arguments, words):
    with pytest.raises(SetupError, match=words):
        fetch(**arguments)


def test_a_filing_with_no_file_is_counted(site, fetch):
    site.faults["/api/document.xml"] = [(200, status("014"))]
    fetched = fetch()
    assert (len(fetched.saved), fetched.absent) == (5, [f"20240115/{RECEIPTS[0]}.zip"])


@pytest.mark.parametrize(
    ("code", "error", "words"),
    [("010", SetupError, "key"), ("020", ServiceError, "quota"), ("800", ServiceError, "mainten")],
)
def test_an_api_error_stops_the_job_and_is_not_saved(site, fetch, tmp_path, code, error, words):
    site.files["/api/document.xml"] = status(code)
    with pytest.raises(error, match=words):
        fetch()
    assert list(tmp_path.glob("2024*/*")) == []


def test_a_damaged_zip_is_fetched_again(site, fetch):
    site.faults["/api/document.xml"] = [(200, zipped({"a.xml": "<DOCUMENT/>"})[:-10])]
    assert len(fetch().saved) == len(RECEIPTS)


@pytest.mark.parametrize("fault", [5, (500, KEY.encode()), (302, b"", {"Location": f"/?k={KEY}"})])
def test_the_key_stays_out_of_logs_and_errors(site, fetch, caplog, fault):
    caplog.set_level(logging.DEBUG)
    site.faults["/api/list.json"] = [fault] * client.ATTEMPTS
    with pytest.raises(ServiceError) as raised:
        fetch()
    assert site.requests[0].query["crtfc_key"] == KEY
    assert "/api/list.json" in caplog.text
    assert KEY not in caplog.text + "".join(traceback.format_exception(raised.value))


def test_a_real_download_and_a_real_error(corpus, site, fetch):
    real = (corpus / "korea" / "dart" / "hyunil_audit_2015.zip").read_bytes()
    site.files["/api/document.xml"] = real
    site.faults["/api/document.xml"] = [(200, (corpus / "korea/refuse/error_014.zip").read_bytes())]
    fetched = fetch(limit=2)
    assert ([path.read_bytes() for path in fetched.saved], len(fetched.absent)) == ([real], 1)


def test_the_command_takes_the_key_from_the_environment(site, fetch, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("DART_API_KEY", KEY)
    run = cli(
        "fetch", "dart", "--company", "990010", "--limit", 1, "-o", tmp_path, "--server", site.url
    )
    assert run.returncode == 0
    assert run.stderr.endswith("1 saved\n")
