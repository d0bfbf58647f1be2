"""The sections of a card that tell what `overlap` and `dedup` found."""

import hashlib
import re
from collections.abc import Iterator, Set

import msgspec

from filingmill_builder.base.files import json_bytes
from filingmill_cards.draft import Folder, Record, read_json, read_lines
from filingmill_cards.markup import counted, percent, short, size, table, text, visible
from filingmill_cards.notes import Notes
from filingmill_dedup.reports import CLUSTERS, DUPLICATES, OVERLAP

_FORMS_SHOWN = 10
_MATCHES_SHOWN = 5
_WORDS_QUOTED = 30
_QUOTING_ROW = re.compile(r"(?m)^\| *([\w-]+)[^|\n]*\|[^|\n]*\| *[\d,]+ *\|$\n?")
_OVERLAP_METHOD = (
    "Both sides are compared as runs of 13 words, without markup, case, accents or punctuation. A"
    " word of a filing counts if it lies in a run that one page of the reference has too."
)


class Reports:
    """A dataset's reports, without any quote or name of the filings in `taken_down`.

    `cleaned` has the new bytes of each file that had one.
    """

    def __init__(self, folder: Folder, snapshot: str, taken_down: Set[str]) -> None:
        self.snapshot = snapshot
        paths = [path for path in report_paths(folder) if path != CLUSTERS]
        self.by_path = {path: read_json(folder, path) for path in paths}
        self.cleaned: dict[str, bytes] = {}
        # The clusters may be a large file, so a report remembers what it was cleaned of.
        mark = hashlib.sha256(" ".join(sorted(taken_down)).encode()).hexdigest()[:12]
        for path, report in self.by_path.items():
            if not taken_down or not self.is_stale(report) or report.get("cleaned_of") == mark:
                continue
            if path != DUPLICATES:
                for key in ("longest_matches", "by_document"):
                    report[key] = [one for one in report[key] if one["id"] not in taken_down]
            elif CLUSTERS in folder.files("reports"):
                clusters = _clusters_without(read_lines(folder, CLUSTERS), taken_down)
                self.cleaned[CLUSTERS] = msgspec.json.Encoder().encode_lines(clusters)
            report["cleaned_of"] = mark
            self.cleaned[path] = json_bytes(report, indent=1)

    def is_stale(self, report: Record) -> bool:
        return bool(report["manifest_sha256"] != self.snapshot)

    def overlaps(self) -> dict[str, Record]:
        return {path: report for path, report in self.by_path.items() if path != DUPLICATES}


def _clusters_without(clusters: list[Record], ids: Set[str]) -> Iterator[Record]:
    """If the filing to keep has gone, its first duplicate takes its place."""
    for cluster in clusters:
        left = [one for one in (cluster["kept"], *cluster["duplicates"]) if one["id"] not in ids]
        if len(left) > 1:
            yield {"kept": left[0], "duplicates": left[1:]}


def remove_quotes(notes: Notes, taken_down: Set[str]) -> None:
    """A table of quotes becomes part of the user's notes if they edit it. Clean those too."""
    names = set(map(_short_id, taken_down))
    for place, note in enumerate(notes.sections):
        kept = _QUOTING_ROW.sub(lambda row: "" if row[1] in names else row[0], note.markdown)
        notes.sections[place] = note._replace(markdown=kept.strip("\n"))


def report_paths(folder: Folder) -> list[str]:
    return [
        path
        for path in folder.files("reports")
        if OVERLAP.fullmatch(path) or path in (DUPLICATES, CLUSTERS)
    ]


def stale_reports(folder: Folder, snapshot: str) -> list[str]:
    paths = [path for path in report_paths(folder) if path != CLUSTERS]
    return [path for path in paths if read_json(folder, path)["manifest_sha256"] != snapshot]


def headlines(reports: Reports) -> dict[str, str]:
    """Rows for the card's first table. A stale figure is not one to lead with."""
    rows = {}
    for report in reports.overlaps().values():
        if not reports.is_stale(report):
            qualifier = "at least " * report["lower_bound"] + "about " * (
                not report["sample"]["exact"]
            )
            rows[f"Overlap with {text(_reference_name(report))}"] = (
                f"{qualifier}{percent(report['overlap'])} of tokens, in"
                f" {counted(report['reference']['pages'], 'page')}"
            )
    return rows


def overlap(reports: Reports) -> list[str]:
    blocks = []
    for path, report in reports.overlaps().items():
        blocks += [
            f"### Against {text(_reference_name(report))}",
            *_staleness(report, reports, "overlap"),
            f"{overlap_sentence(report)} The report is `{path}`.",
            *_overlap_details(report),
        ]
    return [
        "## Overlap with other corpora",
        *([_OVERLAP_METHOD, *blocks] if blocks else ["Not measured."]),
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


def duplicates(reports: Reports) -> list[str]:
    if not (report := reports.by_path.get(DUPLICATES)):
        return ["## Duplicates", "Each filing is here once. Similar texts were not looked for."]
    return [
        "## Duplicates",
        *_staleness(report, reports, "dedup"),
        f"{duplicates_sentence(report)} A near duplicate shares {report['threshold']:.0%} or"
        " more of its five-word sequences with another filing, which also holds its figures (of a"
        " long report, 199 in 200)."
        f" `{CLUSTERS}` lists them.",
    ]


def boilerplate(reports: Reports) -> list[str]:
    report = reports.by_path.get(DUPLICATES, {})
    if "boilerplate" not in report:
        return ["## Boilerplate", "Not measured. `filingmill dedup` measures it by form type."]
    forms = report["boilerplate"]
    whole = {key: sum(form[key] for form in forms.values()) for key in ("paragraphs", "repeated")}
    rows = [
        (text(name), f"{form['paragraphs']:,}", percent(form["repeated"], form["paragraphs"]))
        for name, form in [("All", whole), *forms.items()][: _FORMS_SHOWN + 1]
    ]
    return [
        "## Boilerplate",
        "The share of paragraphs that another filing has too, word for word. Tables, headings and"
        " paragraphs under 50 characters are not counted."
        + " It was measured before duplicates were removed." * report["removed"]
        + " It is of the same earlier snapshot." * reports.is_stale(report),
        table(["Form type", "Paragraphs", "In other filings too"], rows),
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
    """Return a filing's id, form and company as one line that is safe for a terminal."""
    names = (_short_id(filing["id"]), filing["form_type"], filing["company"] or filing["file_name"])
    return visible(" ".join(filter(None, names)))


def _short_id(id_: str) -> str:
    return id_[:12] if re.fullmatch("[0-9a-f]{64}", id_) else id_


def _reference_name(report: Record) -> str:
    """A folder called `c4` need not be all of C4."""
    reference = report["reference"]
    return f"{reference['name']}{'' if reference['hub_revisions'] else ' (local files)'}"


def _staleness(report: Record, reports: Reports, command: str) -> list[str]:
    if not reports.is_stale(report):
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
    quotes = [
        "The longest passages that one filing and one page share:",
        table(["Filing", "Passage", "Words"], matches, labels=2),
    ]
    return [table(["Form type", "Tokens checked", "Overlap"], forms), *(quotes if matches else [])]


def _quoted(passage: str) -> str:
    words = passage.split()
    return text(" ".join(words[:_WORDS_QUOTED])) + (" …" if len(words) > _WORDS_QUOTED else "")
