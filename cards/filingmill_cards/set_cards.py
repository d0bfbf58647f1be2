"""The cards of EDGAR-OCR and EDGAR-Forecast sets. No file with a forecast's answer is read."""

from collections import Counter

from filingmill_builder.dataset.manifest import MANIFEST
from filingmill_cards import charts
from filingmill_cards.draft import (
    PERSONAL_DATA,
    Draft,
    Folder,
    Record,
    address,
    config,
    licence,
    read_json,
    read_lines,
    size_category,
)
from filingmill_cards.markup import bullets, counted, fenced, percent, table, text
from filingmill_cards.notes import Notes

OCR_TABLES = "metadata.jsonl"
TARGETS = "targets.jsonl"
ANSWERS = "answers.jsonl"

_INSTANCES_SHOWN = 100
_OCR_COLUMNS = {
    "image": "Screenshot of the table",
    "id": "Name of the table, which a prediction repeats",
    "tier": "How the picture was made: clean, scanned, dense, fixed-width or korean",
    "answers": "The table as HTML, and then each other reading that the picture allows",
    "tags": "What makes the table hard",
    "rows": "Rows in the first answer",
    "columns": "Columns in the first answer",
    "font": "Typeface of the picture",
    "relations": "Arithmetic that holds between its cells",
    "sha256": "SHA-256 of the picture",
}
_FORECAST_FILES = {
    TARGETS: "each question, with its unit, scale, period and visible history",
    "instances/ID/": "all that a model may see: the questions, and the filings with an index",
    "review.txt": "the questions as they were struck or reworded, which runs and scores apply",
}


def draft_ocr_set(folder: Folder, notes: Notes) -> Draft:
    manifest = read_json(folder, MANIFEST)
    count, tiers = manifest["count"], manifest.get("tiers", {})
    files = config("default", "test", ["images/*.png", OCR_TABLES])
    draft = Draft.titled(_front("EDGAR-OCR", "image-to-text", count, [files]))
    columns = [
        (f"`{name}`", meaning) for name, meaning in _OCR_COLUMNS.items() if tiers or name != "tier"
    ]
    if "korean" in tiers:
        draft.front["language"] = ["ko"] if len(tiers) == 1 else ["en", "ko"]
    draft.sections |= {
        "summary": [
            f"{counted(count, 'picture')} of hard financial tables, to be read back into grids."
            " Each has the layout of a table from a filing, with new names, dates and values that"
            " keep its arithmetic.",
            _ocr_facts(manifest),
        ],
        "use": _use(notes, "ocr"),
        "contents": _ranking(draft, "tag", "Tables", manifest["tags"], count),
        "schema": ["## Schema", table(["Column", "Meaning"], columns, labels=2)],
        "scoring": [
            "## Scoring",
            "A prediction may be HTML, Markdown, LaTeX, OTSL or DocTags. Its score is an F1 over"
            " facts: a figure counts if its value and sign are right, on the row of its label and"
            " under its headers. TEDS and cell recall are reported beside it.",
        ],
        "limits": [
            "## Limits",
            *bullets(
                "The scanned pictures are screenshots worn by a program, and none is a photograph."
                if "scanned" in tiers
                else "The pictures are screenshots, and say little about scans or photographs.",
                "The answers are published, so a model may come to be trained on them. Generate a"
                " set with another seed for a fair test.",
                "Names and values are replaced by rule. They describe no real company or person.",
            ),
        ],
        "licence": licence(notes.front),
    }
    return draft


def draft_forecast_set(folder: Folder, notes: Notes, with_answers: bool) -> Draft:
    manifest = read_json(folder, MANIFEST)
    counts, kinds = manifest["counts"], Counter(t["kind"] for t in read_lines(folder, TARGETS))
    configs = [config("default", "test", TARGETS)]
    configs += [config("answers", "test", ANSWERS)] if with_answers else []
    draft = Draft.titled(_front("EDGAR-Forecast", "question-answering", kinds.total(), configs))
    files = [(f"`{path}`", meaning) for path, meaning in _FORECAST_FILES.items()]
    draft.sections |= {
        "summary": [
            f"{counted(counts['targets'], 'target')} in {counted(counts['instances'], 'instance')}."
            " In each instance a model sees one company's earlier filings, and predicts numbers in"
            " a later 10-Q that it does not see.",
            f"The answers are published, in `{ANSWERS}`: keep them out of training data."
            if with_answers
            else "The answers are withheld when this set is published, and scoring needs them.",
        ],
        "use": _use(notes, "forecast"),
        "contents": _ranking(draft, "kind", "Targets", kinds, kinds.total()),
        "instances": _instances(manifest["instances"]),
        "schema": ["## Files", table(["Path", "Holds"], files, labels=2)],
        "scoring": [
            "## Scoring",
            "By default a prediction earns 1 within 5% of the truth and 0.5 within 10%. A missing"
            " one earns 0. A second, smooth score is 1 / (1 + error), with the error counted in the"
            " usual misses of the best naive baseline.",
        ],
        "limits": _forecast_limits(manifest["instances"]),
        "personal": PERSONAL_DATA,
        "licence": licence(notes.front),
    }
    return draft


def repeated_companies(instances: list[Record]) -> list[str]:
    """Those with several instances: the later one's filings state the earlier one's answers."""
    names = {instance["cik"]: instance["company"] or instance["cik"] for instance in instances}
    seen = Counter(instance["cik"] for instance in instances)
    return [names[cik] for cik, count in seen.items() if count > 1]


def _front(name: str, task: str, rows: int, configs: list[Record]) -> Record:
    return {
        "pretty_name": name,
        "language": ["en"],
        "task_categories": [task],
        "tags": ["finance", "benchmark", name.lower(), "filingmill"],
        "size_categories": [size_category(rows)],
        "configs": configs,
    }


def _use(notes: Notes, command: str) -> list[str]:
    load = f'rows = load_dataset({address(notes.repository)}, split="test")'
    return [
        "## Use",
        fenced("python", "from datasets import load_dataset", load),
        "To evaluate a model, with this set's files in the folder `SET`:",
        fenced(
            "bash",
            f"filingmill {command} run SET --model openai:MODEL -o RUN",
            f"filingmill {command} score SET RUN",
        ),
    ]


def _ocr_facts(manifest: Record) -> str:
    facts = {
        "Seed": text(manifest["seed"]),
        "Tiers": ", ".join(f"{text(t)} {n:,}" for t, n in manifest.get("tiers", {}).items())
        or "clean",
        "Tables with other answers": f"{manifest['tables_with_alternatives']:,}",
        "Other answers in all": f"{manifest['alternatives']:,}",
        "Tables with arithmetic": f"{manifest['tables_with_relations']:,}",
        "Relations that hold": f"{sum(manifest['relations'].values()):,}",
        "Fonts": ", ".join(map(text, manifest["fonts"])),
        "Model that proposed names and relations": text(manifest["model"] or "none"),
        "Generator": f"filingmill {text(manifest['version'])}",
        "Hash": text(manifest["set_hash"][:12]),
    }
    return table(["Set", ""], facts.items(), labels=2)


def _ranking(draft: Draft, kind: str, things: str, counts: dict[str, int], total: int) -> list[str]:
    ranked = dict(Counter(counts).most_common())
    title = f"{things} by {kind}"
    rows = [(text(name), f"{count:,}", percent(count, total)) for name, count in ranked.items()]
    return [
        "## Contents",
        draft.chart(title.lower().replace(" ", "-"), title, charts.bars(title, ranked)),
        table([kind.capitalize(), things, "Share"], rows),
    ]


def _instances(instances: list[Record]) -> list[str]:
    rows = [
        (
            text(instance["company"] or instance["cik"]),
            text(instance["period_end"]),
            text(instance["filed"]) + (" (the deadline)" if instance["filed_is_estimated"] else ""),
            f"{instance['filings']:,}",
            f"{instance['tokens']:,}",
        )
        for instance in instances[:_INSTANCES_SHOWN]
    ]
    headers = ["Company", "Quarter ended", "10-Q filed", "Visible filings", "Visible tokens"]
    more = [f"`{MANIFEST}` lists the others."] if len(instances) > len(rows) else []
    return ["## Instances", table(headers, rows, labels=3), *more]


def _forecast_limits(instances: list[Record]) -> list[str]:
    earliest = min((instance["period_end"] for instance in instances), default="")
    repeated = ", ".join(map(text, repeated_companies(instances)))
    return [
        "## Limits",
        *bullets(
            "The hidden filings are public. A model that knows anything from after"
            f" {text(earliest)}, or that can search the web, may have seen answers.",
            "A model trained after a target's date may remember the answer. Its score then shows"
            " memory, not forecasting.",
            repeated
            and f"A company's later instance shows the answers of its earlier one: {repeated}.",
            "A company's targets are not independent, so intervals are resampled by company.",
        ),
    ]
