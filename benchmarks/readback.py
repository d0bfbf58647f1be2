"""Whether the outside reader sees each corpus document as we meant it.

python -m benchmarks.readback [FOLDER...]
"""

import sys
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from benchmarks import outside_reader
from benchmarks.common import corpus
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.convert import read_filing
from filingmill_builder.model.blocks import Block
from filingmill_builder.model.reading import Options
from filingmill_builder.writers.markdown import write


def documents(path: Path) -> Iterator[list[Block]]:
    try:
        pieces = read_filing(Body.of(str(path)), path.name, Options()).pieces
    except InputError:
        return
    for written in filter(None, (piece.written for piece in pieces)):
        yield written.blocks


def differences(path: Path) -> list[str | None]:
    """For each document of a file, the first block that is read otherwise than meant."""
    models = list(documents(path))
    pages = outside_reader.render([write(blocks) for blocks in models]) if models else []
    return [
        _first_difference(outside_reader.meant(blocks), outside_reader.seen(page))
        for blocks, page in zip(models, pages, strict=True)
    ]


def _first_difference(meant: list[object], seen: list[object]) -> str | None:
    for ours, theirs in zip_longest(map(repr, meant), map(repr, seen), fillvalue=""):
        if ours != theirs:
            pairs = enumerate(zip_longest(ours, theirs))
            start = max(next(at for at, (a, b) in pairs if a != b) - 80, 0)
            return f"meant {ours[start : start + 200]}\n    seen  {theirs[start : start + 200]}"
    return None


def main() -> None:
    results = []
    for folder in map(Path, sys.argv[1:] or [corpus("edgar"), corpus("korea")]):
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            found = differences(path)
            results += found
            for difference in filter(None, found):
                print(f"{path.name}\n    {difference}")
    print(f"{results.count(None)} of {len(results)} documents are read back as meant")
    sys.exit(any(results))


if __name__ == "__main__":
    main()
