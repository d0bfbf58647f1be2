import json
import logging
import ssl
import traceback
from datetime import date, timedelta
from functools import partial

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


def search(query, receipts=RECEIPTS):
    """Two filings a page, and no more than three months without a company."""
    first, last = query["bgn_de"], query["end_de"]
    if (
        "corp_code" not in query
        and (date.fromisoformat(last) - date.fromisoformat(first)).days > 89
    ):
        return b'{"status":"100","message":""}'
    found = [{"rcept_no": receipt} for receipt in receipts if first <= receipt[:8] <= last]
    if not found:
        return b'{"status":"013","message":""}'
    start = 2 * (int(query["page_no"]) - 1)
    totals = {"total_count": len(found), "total_page": (len(found) + 1) // 2}
    return json.dumps({"status": "000", **totals, "list": found[start : start + 2]}).encode()


def calls(site, path):
    return [request.query for request in site.requests if request.path == f"/api/{path}"]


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


@pytest.mark.parametrize("companies", [[], [f"009900{number:02}" for number in range(30)]])
def test_a_job_far_larger_than_the_quota_ends_in_as_many_days_as_it_needs(site, fetch, companies):
    """The lists alone take many days' calls, and so do the filings that have no file."""
    receipts = [f"2024{month:02}15{number:06}" for month in range(1, 13) for number in range(5)]
    if companies:
        own = {code: receipts[2 * at : 2 * at + 2] for at, code in enumerate(companies)}
        site.files["/api/list.json"] = lambda query: search(query, own[query["corp_code"]])
    else:
        site.files["/api/list.json"] = partial(search, receipts=receipts)
    site.files["/api/document.xml"] = lambda query: (
        status("014") if query["rcept_no"][-1] in "13" else zipped({"a.xml": "<DOCUMENT/>"})
    )
    site.gate = lambda: (200, status("020")) if len(site.requests) > 16 else None
    for _day in range(7):
        site.requests.clear()
        try:
            fetched = fetch(companies=companies)
            break
        except ServiceError as error:
            assert "until tomorrow" in str(error)
            assert len(calls(site, "document.xml")) > 1
    else:
        pytest.fail("the job does not advance")
    assert (len(fetched.paths), len(fetched.absent)) == (36, 24)
    site.requests.clear()
    assert fetch(companies=companies).paths == fetched.paths
    assert site.requests == []


def test_recent_days_are_asked_for_anew(site, fetch):
    day = date.today() - timedelta(days=2)
    receipts = [f"{day:%Y%m%d}000001"]
    site.files["/api/list.json"] = partial(search, receipts=receipts)
    site.faults["/api/document.xml"] = [(200, status("014"))]
    assert len(fetch(start=day, end=day).absent) == 1
    receipts.append(f"{day:%Y%m%d}000002")
    assert len(fetch(start=day, end=day).saved) == 2


def test_a_limit_keeps_no_part_of_a_list_as_the_whole(site, fetch):
    assert len(fetch(limit=1).saved) == len(calls(site, "list.json")) == 1
    assert [path.stem for path in fetch().paths] == RECEIPTS


def test_a_filing_taken_off_the_list_meanwhile_hides_no_other(site, fetch):
    receipts = [f"20240115{number:06}" for number in range(5)]
    site.files["/api/list.json"] = lambda query: search(query, receipts[len(site.requests) > 1 :])
    assert [path.stem for path in fetch().paths] == receipts


def test_damaged_notes_are_asked_for_again(fetch, tmp_path):
    fetch()
    notes = list(tmp_path.glob(".fetch/*/searches/*"))
    assert len(notes) == 12
    assert not any(KEY in f"{note}{note.read_text()}" for note in notes)
    for note in notes:
        note.write_text('["../../esc')
    assert [path.stem for path in fetch().present] == RECEIPTS


@pytest.mark.parametrize("cipher", ["AES128-GCM-SHA256", "DHE-RSA-AES128-SHA256"])
def test_a_server_with_opendarts_ciphers(site, fetch, serve_tls, tls_files, monkeypatch, cipher):
    monkeypatch.setenv("SSL_CERT_FILE", str(tls_files / "right.pem"))
    with serve_tls(cipher) as secure:
        secure.files = site.files
        assert len(fetch(server=secure.url, limit=1).saved) == 1


@pytest.mark.parametrize(
    ("cipher", "shown", "trusted", "words"),
    [
        ("AES128-GCM-SHA256", "right.pem", "other.pem", "not trusted: self.signed"),
        ("AES128-GCM-SHA256", "other.pem", "other.pem", "not trusted: IP address mismatch"),
        ("AES128-SHA", "right.pem", "right.pem", "TLS: .*HANDSHAKE_FAILURE"),
    ],
)
def test_the_key_goes_to_no_server_that_fails_the_checks(
    fetch, serve_tls, tls_files, monkeypatch, cipher, shown, trusted, words
):
    monkeypatch.setenv("SSL_CERT_FILE", str(tls_files / trusted))
    with serve_tls(cipher, shown) as secure, pytest.raises(ServiceError, match=words):
        fetch(server=secure.url)
    assert secure.requests == []


def test_more_ciphers_lower_no_other_setting():
    usual, ours = ssl.create_default_context(), client._tls_context(("AES128-GCM-SHA256",))
    for setting in ("security_level", "minimum_version", "verify_mode", "check_hostname"):
        assert getattr(ours, setting) == getattr(usual, setting)


@pytest.mark.parametrize("company", ["00990001", "990010", "가람해운"])
def test_a_company_by_either_code_or_its_name(site, fetch, company):
    assert len(fetch(companies=company, kinds="a001", start=None).saved) == len(RECEIPTS)
    searches = calls(site, "list.json")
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
