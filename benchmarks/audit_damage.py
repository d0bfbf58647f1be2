"""How much seeded damage to right Markdown the audit notices, by kind and format.

python -m benchmarks.audit_damage [--seed N] [--times N] [--only FORMAT...] [--misses]

Each kind is tried `--times` on each format, on files of the corpus that are drawn by the seed.
"""

import argparse
import difflib
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random

import filingmill
from benchmarks.common import corpus
from benchmarks.damage import KINDS, damaged
from filingmill_builder.base.body import Body
from filingmill_builder.convert import read_filing
from filingmill_builder.convert.formats import Source
from filingmill_builder.model.reading import Options

# For each format: its folders, and the kinds of document that count as it.
FORMATS = {
    "HTML": (["edgar/html", "edgar/tables"], ["html"]),
    "submission": (["edgar/submissions", "edgar/feed"], []),
    "text": (["edgar/legacy"], ["text"]),
    "XML": (["edgar/xml"], ["xml"]),
    "PDF": (["pdf/icdar2013", "pdf/financial", "korea/pdf"], ["pdf"]),
    "HWP": (["korea/hwp"], ["hwp", "hwpx", "hwpml"]),
    "DART": (["korea/dart"], ["dart"]),
}
LARGEST = 400_000
LARGEST_SUBMISSION = 100_000
DRAWS = 12

type Sample = tuple[str, Callable[[str], filingmill.Audit]]


@cache
def samples(path: Path, name: str) -> list[Sample]:
    """The Markdown of each document of a file that is in this format, and its audit."""
    data = path.read_bytes()
    try:
        draft = read_filing(Body.of(data), path.name, Options())
    except filingmill.InputError:
        return []
    if name == "submission":
        return [(draft.conversion().markdown, lambda markdown: filingmill.audit(data, markdown))]
    options = Options(filed=draft.metadata.filing_date if draft.header_source else None)
    found: list[Sample] = []
    for written in [piece.written for piece in draft.pieces]:
        if written and written.kind in FORMATS[name][1] and written.audit.passed:
            found.append((written.markdown, Source(written.body, written.kind, options).audit))
    return found


def trials(name: str, seed: int, times: int, shows_misses: bool) -> tuple[Counter, Counter]:
    largest = LARGEST_SUBMISSION if name == "submission" else LARGEST
    paths = [path for folder in FORMATS[name][0] for path in sorted(corpus(folder).rglob("*"))]
    paths = [p for p in paths if p.is_file() and p.suffix != ".json" and p.stat().st_size < largest]
    noticed, tried = Counter(), Counter()
    for kind in KINDS:
        random = Random(f"{seed} {name} {kind}")
        for _ in range(DRAWS * times):
            path = random.choice(paths)
            if tried[kind] == times or not samples(path, name):
                continue
            markdown, audit = random.choice(samples(path, name))
            if (changed := damaged(markdown, kind, random)) is None:
                continue
            is_noticed = not audit(changed).passed
            tried[kind] += 1
            noticed[kind] += is_noticed
            if shows_misses and not is_noticed:
                lines = difflib.unified_diff(markdown.split("\n"), changed.split("\n"), n=1)
                print(f"missed: {kind}, in {path.name}", *[x[:200] for x in lines][3:12], sep="\n")
    return noticed, tried


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--only", nargs="*", choices=list(FORMATS), default=list(FORMATS))
    parser.add_argument("--misses", action="store_true", help="print the damage that passed")
    given = parser.parse_args()
    results = [trials(name, given.seed, given.times, given.misses) for name in given.only]
    print(f"| damage | {' | '.join(given.only)} |\n|---|{'---|' * len(results)}")
    for kind in KINDS:
        cells = [f"{hits[kind]}/{tried[kind]}" if tried[kind] else "" for hits, tried in results]
        print(f"| {kind} | {' | '.join(cells)} |")
    totals = [f"**{h.total() / t.total():.1%}** of {t.total():,}" for h, t in results]
    print(f"| **all** | {' | '.join(totals)} |")


if __name__ == "__main__":
    main()
