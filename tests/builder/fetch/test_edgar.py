import gzip
import json
import random
import time

import pytest
from filelock import FileLock
from submissions_made import document, submission, tarred

import filingmill
from filingmill import ServiceError, SetupError
from filingmill_builder.fetch import client

IDENTITY = "Halyard Research data@halyard.example"
FEED = "/Archives/edgar/Feed/2024/QTR1/20240329.nc.tar.gz"
ARCHIVE = tarred({"a.nc": submission(document(random.Random(1).randbytes(9000).hex()))})
RATE_LIMIT = b"<html><head><title>SEC.gov | Request Rate Threshold Exceeded</title></head></html>"
UNDECLARED = b"<title>SEC.gov | Your Request Originates from an Undeclared Automated Tool</title>"


@pytest.fixture
def fetch(site, tmp_path):
    def run(**arguments):
        days = {} if "ciks" in arguments else {"start": "2024-03-29", "end": "2024-03-29"}
        settings = {"identity": IDENTITY, "server": site.url, **days, **arguments}
        return filingmill.fetch.edgar(tmp_path, **settings)

    return run


def visible(folder):
    return sorted(path.name for path in folder.rglob("[!.]*") if path.is_file())


def columns(*rows):
    return dict(
        zip(("accessionNumber", "form", "filingDate"), zip(*rows, strict=True), strict=True)
    )


def publish(site, cik, accession):
    site.files[f"/Archives/edgar/data/{cik}/{accession}.txt"] = submission(accession=accession)


@pytest.fixture
def company(site):
    recent = [
        ("0009900301-24-000003", "10-K", "2024-03-05"),
        ("0009900301-24-000002", "8-K", "2024-02-01"),
        ("0009900301-24-000001", "10-K/A", "2024-01-09"),
    ]
    older = [("0009900301-15-000001", "10-K", "2015-03-02")]
    name = "CIK0009900301-submissions-001.json"
    # The SEC gives a `filingTo` that is a day before the page's last filing.
    page = {"name": name, "filingFrom": "2015-02-01", "filingTo": "2015-03-01"}
    listing = {"filings": {"recent": columns(*recent), "files": [page]}}
    site.files["/submissions/CIK0009900301.json"] = json.dumps(listing).encode()
    site.files[f"/submissions/{name}"] = json.dumps(columns(*older)).encode()
    for accession, *_ in recent + older:
        publish(site, 9900301, accession)


def test_a_range_of_days_crosses_quarters_and_passes_days_with_no_archive(site, fetch, tmp_path):
    site.files[FEED] = site.files["/Archives/edgar/Feed/2024/QTR2/20240401.nc.tar.gz"] = ARCHIVE
    site.faults[FEED.replace("29", "30")] = [(404, b"<html>Not here</html>")]
    fetched = fetch(end="2024-04-01")
    assert [path.name for path in fetched.saved] == ["20240329.nc.tar.gz", "20240401.nc.tar.gz"]
    assert (len(fetched.absent), fetched.failed) == (2, {})
    assert {request.headers["User-Agent"] for request in site.requests} == {IDENTITY}
    assert filingmill.convert(fetched.paths[0]).metadata.company == "HALYARD ROPE CO"


def test_a_second_run_asks_for_nothing_that_it_has(site, fetch):
    site.files[FEED] = ARCHIVE
    first = fetch()
    assert isinstance(first, filingmill.fetch.Fetched)
    assert fetch().present == first.saved
    assert len(site.requests) == 1


def test_requests_keep_to_the_rate(site, fetch, monkeypatch):
    monkeypatch.setattr(client, "sleep", time.sleep)
    start = time.monotonic()
    fetch(start="2024-03-26", rate=10)
    assert len(site.requests) == 4
    assert site.requests[-1].at - start >= 0.3


def test_a_company_by_form_reads_older_pages_too(company, fetch):
    saved = fetch(ciks=9900301, forms="10-k").saved
    assert [path.stem for path in saved] == ["0009900301-24-000003", "0009900301-15-000001"]


def test_a_filing_on_the_day_after_a_pages_stated_end_is_found(company, fetch):
    saved = fetch(ciks=9900301, start="2015-03-02", end="2015-03-02").saved
    assert [path.stem for path in saved] == ["0009900301-15-000001"]


@pytest.mark.parametrize(
    ("forms", "numbers"),
    [("10-K*", [3, 1]), ("10-k", [3]), ("8-K, 10-K/A", [2, 1]), (["*/A", "8-k"], [2, 1])],
)
def test_forms_are_patterns_as_in_build(company, fetch, forms, numbers):
    saved = fetch(ciks="9900301,", forms=forms, start="2024-01-01").saved
    assert [int(path.stem[-6:]) for path in saved] == numbers


def test_a_saved_list_of_ciks_may_be_pasted(company, fetch):
    assert len(fetch(ciks='\ufeff"cik"\r\n"9900301";\r\n0009900301\r\n').saved) == 4


def test_pages_and_filings_outside_the_days_are_not_asked_for(company, site, fetch):
    fetched = fetch(ciks=["CIK0009900301"], start="2024-02-01", limit=5)
    assert len(fetched.saved) == 2
    assert len(site.requests) == 3


def test_a_form_with_no_company_comes_from_the_quarters_index(site, fetch):
    site.files["/Archives/edgar/full-index/2024/QTR1/master.idx"] = (
        b"Description: Master Index\n\nCIK|Company Name|Form Type|Date Filed|Filename\n"
        + b"-" * 80
        + b"\n7|A|B CO|4|2024-03-29|edgar/data/7/0009900301-24-000001.txt"
        b"\n8|ITS OWNER|4|2024-03-29|edgar/data/8/0009900301-24-000001.txt"
        b"\n7|A|B CO|4|2024-03-28|edgar/data/7/0009900301-24-000002.txt"
        b"\n7|A|B CO|8-K|2024-03-29|edgar/data/7/0009900301-24-000003.txt\n"
    )
    publish(site, 7, "0009900301-24-000001")
    fetched = fetch(forms=["4"])
    assert ([path.name for path in fetched.saved], fetched.failed) == (
        ["0009900301-24-000001.txt"],
        {},
    )


def test_a_dropped_connection_goes_on_from_the_same_byte(site, fetch):
    site.files[FEED], site.faults[FEED] = ARCHIVE, [3000]
    assert fetch().saved[0].read_bytes() == ARCHIVE
    assert site.requests[1].headers["Range"] == "bytes=3000-"


@pytest.mark.parametrize("changed", [False, True])
def test_a_later_run_resumes_unless_the_file_has_changed(site, fetch, tmp_path, changed):
    site.files[FEED], site.faults[FEED] = ARCHIVE, [1000] * client.ATTEMPTS
    assert fetch().failed
    assert visible(tmp_path) == []
    site.files[FEED] = tarred({"b.nc": submission()}) if changed else ARCHIVE
    assert fetch().saved[0].read_bytes() == site.files[FEED]
    assert site.requests[-1].headers["Range"] == "bytes=5000-"
    assert len(list(tmp_path.glob("2024/*"))) == 1


def test_retries_back_off_and_honour_retry_after(site, fetch, clock):
    site.files[FEED] = ARCHIVE
    site.faults[FEED] = [(503, b""), (503, b"", {"Retry-After": "37"}), (500, b"")]
    assert fetch().saved
    assert clock.waits == [2, 37, 8]


def test_a_compressed_transfer_is_saved_plain(company, site, fetch):
    path = "/Archives/edgar/data/9900301/0009900301-24-000003.txt"
    site.faults[path] = [(200, gzip.compress(site.files[path]), {"Content-Encoding": "gzip"})]
    assert fetch(ciks=9900301, limit=1).saved[0].read_bytes() == site.files[path]


@pytest.mark.parametrize(
    ("status", "page", "error", "words"),
    [
        (200, RATE_LIMIT, ServiceError, "blocking"),
        (403, RATE_LIMIT, ServiceError, "blocking"),
        (403, b"<html><h1>Access Denied</h1></html>", ServiceError, "blocking"),
        (403, UNDECLARED, SetupError, "identity"),
    ],
)
def test_a_block_page_stops_the_job_and_is_not_saved(
    site, fetch, tmp_path, status, page, error, words
):
    site.faults[FEED] = [(status, page)] * client.ATTEMPTS
    with pytest.raises(error, match=words):
        fetch(end="2024-04-05")
    assert [request.path for request in site.requests] == [FEED] * (1 + (error is ServiceError))
    assert list(tmp_path.glob("2024/*")) == []


def block(site, clock, refusal, after=0):
    """Let `after` requests through. Then refuse all, until ten minutes pass with none."""
    until = 0

    def gate():
        nonlocal until
        if len(site.requests) == after + 1 or clock.now < until:
            until = clock.now + 600
            return refusal
        return None

    site.gate = gate


@pytest.mark.parametrize(
    ("refusal", "wait"),
    [
        ((403, RATE_LIMIT), 630),
        ((403, UNDECLARED), 630),
        ((429, b""), 630),
        ((429, RATE_LIMIT, {"Retry-After": "5"}), 630),
        ((429, b"", {"Retry-After": "900"}), 900),
    ],
)
def test_a_block_is_waited_out_in_silence(company, site, fetch, clock, caplog, refusal, wait):
    block(site, clock, refusal, after=3)
    fetched = fetch(ciks=9900301)
    assert (len(fetched.saved), fetched.failed, clock.waits) == (4, {}, [wait])
    assert len(site.requests) == 2 + 4 + 1
    assert f"waiting {wait} seconds" in caplog.text


def test_a_run_that_is_started_again_keeps_the_silence(site, fetch, clock, monkeypatch):
    def interrupted(seconds):
        if seconds > 1:
            clock.now += 100
            raise KeyboardInterrupt

    site.files[FEED] = ARCHIVE
    block(site, clock, (429, RATE_LIMIT))
    with monkeypatch.context() as patch:
        patch.setattr(client, "sleep", interrupted)
        with pytest.raises(KeyboardInterrupt):
            fetch()
    assert fetch().saved
    assert (clock.waits, len(site.requests)) == ([530], 2)


@pytest.mark.parametrize(
    "reply",
    [b"<html><p>We are down.</p></html>", b"", submission()[:-40], submission(), None],
    ids=["page", "empty", "cut off", "another filing", "absent"],
)
def test_a_filing_that_is_not_whole_fails_alone(company, site, fetch, tmp_path, reply):
    site.files["/Archives/edgar/data/9900301/0009900301-24-000002.txt"] = reply
    fetched = fetch(ciks=9900301)
    assert list(fetched.failed) == ["0009900301/0009900301-24-000002.txt"]
    assert len(visible(tmp_path)) == len(fetched.saved) == 3


def test_a_damaged_archive_is_not_kept(site, fetch, tmp_path):
    site.files[FEED] = ARCHIVE[:-9] + bytes(9)
    assert "damaged" in fetch().failed["2024/20240329.nc.tar.gz"]
    assert visible(tmp_path) == []


def test_a_service_that_is_down_stops_the_job(site, fetch):
    for day in range(10, 29):
        site.faults[FEED.replace("29", str(day))] = [(500, b"")] * client.ATTEMPTS
    with pytest.raises(ServiceError, match=r"status 500.*same command"):
        fetch(start="2024-03-10")
    assert len({request.path for request in site.requests}) == 3


def test_the_identity_follows_no_redirect_to_another_server(site, other_site, fetch):
    site.faults[FEED] = [(302, b"", {"Location": other_site.url + FEED})]
    with pytest.raises(ServiceError, match="redirects"):
        fetch()
    assert other_site.requests == []


def test_a_listing_cannot_name_a_path(site, fetch):
    listing = {"filings": {"recent": columns(("../../escape", "4", "2024-01-02"))}}
    site.files["/submissions/CIK0000000007.json"] = json.dumps(listing).encode()
    with pytest.raises(ServiceError, match="other than a listing"):
        fetch(ciks=7)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"identity": None}, "EDGAR_IDENTITY"),
        ({"identity": "no address"}, "e-mail"),
        ({"rate": 11}, "up to 10"),
        ({"start": None}, "say what to fetch"),
        ({"start": "03/29/2024"}, "not a day"),
        ({"start": "2024-04-01"}, "after the last"),
        ({"ciks": "HRC"}, "CIK is a number.*HRC"),
        ({"ciks": " ", "start": "2024-03-29"}, "empty"),
        ({"forms": ""}, "empty"),
        ({"server": "ftp://127.0.0.1"}, "https://"),
    ],
)
def test_a_wrong_argument_is_refused_before_any_request(site, fetch, arguments, words):
    with pytest.raises(SetupError, match=words):
        fetch(**arguments)
    assert site.requests == []


def test_an_unknown_company_is_named(fetch):
    with pytest.raises(SetupError, match="no company with CIK 12"):
        fetch(ciks=12)


def test_a_file_is_no_folder_for_the_results(site, tmp_path):
    (tmp_path / "taken").write_text("kept")
    with pytest.raises(SetupError, match="is a file"):
        filingmill.fetch.edgar(tmp_path / "taken", ciks=7, identity=IDENTITY, server=site.url)


def test_two_fetches_do_not_share_a_folder(fetch, tmp_path):
    with FileLock(tmp_path / ".fetch.lock"), pytest.raises(SetupError, match="another fetch"):
        fetch()


def test_the_command_sums_up(site, cli, tmp_path):
    site.files[FEED] = ARCHIVE
    days = ["--from", "2024-03-29", "--to", "2024-03-30"]
    run = cli("fetch", "edgar", *days, "-o", tmp_path, "--identity", IDENTITY, "--server", site.url)
    assert run.returncode == 0
    assert run.stderr.endswith("1 saved, 1 not published\n")


def test_real_listings_and_filings(corpus, site, fetch):
    index = corpus / "edgar" / "index"
    for listing in index.glob("CIK*.json"):
        site.files[f"/submissions/{listing.name}"] = listing.read_bytes()
    annual = fetch(ciks=1318605, forms="10-K")
    assert {name[22:24] for name in annual.failed} >= {"11", "18", "19", "24"}  # from both pages
    assert fetch(ciks=1318605, start="2018-02-12", end="2018-02-12").failed  # after `filingTo`

    site.files["/Archives/edgar/full-index/1993/QTR4/master.idx"] = (
        index / "master.idx"
    ).read_bytes()
    assert (
        "0000011860/0000011860-94-000005.txt"
        in fetch(forms="10-Q", start="1993-10-01", end="1993-12-31").failed
    )

    filings = sorted((corpus / "edgar" / "legacy").glob("8-K_*.txt"))[:10]
    rows = [(path.stem[-20:], "8-K", "2000-01-03") for path in filings]
    site.files["/submissions/CIK0000000007.json"] = json.dumps(
        {"filings": {"recent": columns(*rows)}}
    ).encode()
    for path in filings:
        site.files[f"/Archives/edgar/data/7/{path.stem[-20:]}.txt"] = path.read_bytes()
    assert [path.read_bytes() for path in fetch(ciks=7).saved] == [p.read_bytes() for p in filings]
