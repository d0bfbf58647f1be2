"""The sections of a card that tell what `overlap` and `dedup` found."""

import re

from filingmill_cards.draft import Folder, Record, read_json
from filingmill_cards.markup import counted, percent, short, size, table, text, visible
from filingmill_cards.wording import OVERLAP_METHOD
from filingmill_dedup.reports import CLUSTERS, DUPLICATES, OVERLAP

_FORMS_SHOWN = 10
_MATCHES_SHOWN = 5
_WORDS_QUOTED = 30


def report_paths(folder: Folder) -> list[str]:
    return [
        path
        for path in folder.files("reports")
        if OVERLAP.fullmatch(path) or path in (DUPLICATES, CLUSTERS)
    ]


def stale_reports(folder: Folder, snapshot: str) -> list[str]:
    paths = [path for path in report_paths(folder) if path != CLUSTERS]
    return [path for path in paths if read_json(folder, path)["manifest_sha256"] != snapshot]


def headlines(folder: Folder, snapshot: str) -> dict[str, str]:
    """Rows for the card's first table. A stale figure is not one to lead with."""
    rows = {}
    for path in filter(OVERLAP.fullmatch, report_paths(folder)):
        report = read_json(folder, path)
        if report["manifest_sha256"] == snapshot:
            qualifier = "at least " * report["lower_bound"] + "about " * (
                not report["sample"]["exact"]
            )
            rows[f"Overlap with {text(_reference_name(report))}"] = (
                f"{qualifier}{percent(report['overlap'])} of tokens, in"
                f" {counted(report['reference']['pages'], 'page')}"
            )
    return rows


def overlap(folder: Folder, snapshot: str) -> list[str]:
    blocks = []
    for path in filter(OVERLAP.fullmatch, report_paths(folder)):
        report = read_json(folder, path)
        blocks += [
            f"### Against {text(_reference_name(report))}",
            *_staleness(report, snapshot, "overlap"),
            f"{overlap_sentence(report)} The report is `{path}`.",
            *_overlap_details(report),
        ]
    return [
        "## Overlap with other corpora",
        *([OVERLAP_METHOD, *blocks] if blocks else ["Not measured."]),
    ]


def overlap_sentence(report: Record) -> str:
    """The result, with all that limits it."""
    reference, sample = report["reference"], report["sample"]
    sentences = [
        f"{'At least ' if report['lower_bound'] else ''}{percent(report['overlap'])} of the tokens"
        f" lie in passages of {report['gram_words']} words or more that also occur in the"
        f" {counted(reference['pages'], 'page')} scanned ({size(reference['characters'])} of text)."
    ]
    if sample["exact"]:
        sentences.append("Every filing was checked in full.")
    else:
        low, high = map(percent, report["interval"])
        sentences.append(
            f"The 95% interval is {low} to {high}, from a sample of {short(sample['tokens'])}"
            f" tokens, {percent(sample['tokens'], report['tokens'])} of the dataset."
        )
    if report["lower_bound"]:
        sentences.append(
            "The scan of the reference was partial, so this is a lower bound, not extrapolated."
        )
    if report["overlap"]:
        boilerplate = report["boilerplate"]
        sentences.append(
            f"{percent(boilerplate['share_of_overlap'])} of the overlap is boilerplate that"
            f" {boilerplate['filings']} or more filings share."
        )
    return " ".join(sentences)


def duplicates(folder: Folder, snapshot: str) -> list[str]:
    if DUPLICATES not in report_paths(folder):
        return ["## Duplicates", "Each filing is here once. Similar texts were not looked for."]
    report = read_json(folder, DUPLICATES)
    return [
        "## Duplicates",
        *_staleness(report, snapshot, "dedup"),
        f"{duplicates_sentence(report)} A near duplicate shares {report['threshold']:.0%} or"
        " more of its five-word sequences with another filing, which also holds its figures (of a"
        " long report, 199 in 200)."
        f" `{CLUSTERS}` lists them.",
    ]


def duplicates_sentence(report: Record) -> str:
    found = (
        f"{counted(report['exact'], 'exact duplicate')} and"
        f" {counted(report['near'], 'near duplicate')}"
    )
    among = counted(report["filings"], "filing")
    share = percent(report["duplicate_tokens"], report["tokens"])
    if report["removed"]:
        return f"From {among}, {found} were removed, with {share} of the tokens."
    return f"Found among {among}: {found}, with {share} of the tokens."


def filing_name(filing: Record) -> str:
    """As it may be shown in a terminal. An id that is a hash is cut short."""
    id_ = filing["id"][:12] if re.fullmatch("[0-9a-f]{64}", filing["id"]) else filing["id"]
    names = (id_, filing["form_type"], filing["company"] or filing["file_name"])
    return visible(" ".join(filter(None, names)))


def _reference_name(report: Record) -> str:
    """A folder called `c4` need not be all of C4."""
    reference = report["reference"]
    return f"{reference['name']}{'' if reference['hub_revisions'] else ' (local files)'}"


def _staleness(report: Record, snapshot: str, command: str) -> list[str]:
    if report["manifest_sha256"] == snapshot:
        return []
    return [
        f"> **Stale:** `filingmill {command}` measured snapshot"
        f" {text(report['manifest_sha256'][:12])}, and the dataset has changed since."
    ]


def _overlap_details(report: Record) -> list[str]:
    if not report["overlap"]:
        return []
    forms = [
        (text(name), f"{group['tokens']:,}", percent(group["overlap"]))
        for name, group in list(report["by_form_type"].items())[:_FORMS_SHOWN]
        if group["overlap"]
    ]
    matches = [
        (text(filing_name(match)), _quoted(match["text"]), f"{match['words']:,}")
        for match in report["longest_matches"][:_MATCHES_SHOWN]
    ]
    return [
        table(["Form type", "Tokens checked", "Overlap"], forms),
        "The longest passages that one filing and one page share:",
        table(["Filing", "Passage", "Words"], matches, labels=2),
    ]


def _quoted(passage: str) -> str:
    words = passage.split()
    return text(" ".join(words[:_WORDS_QUOTED])) + (" …" if len(words) > _WORDS_QUOTED else "")
