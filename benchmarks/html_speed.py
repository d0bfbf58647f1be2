"""HTML conversion beside the peers: speed on one core, and the tokens of the result.

python -m benchmarks.html_speed [--only NAME...] [--folder FOLDER]

Every converter gets the same bytes in memory, and its best CPU time counts. The paper's parser is
timed on the files under 300 kB, unless `--whole` is given.
"""

import argparse
from pathlib import Path

import filingmill
from benchmarks.common import best_seconds, corpus
from benchmarks.peers import run_peer
from filingmill_builder.base.body import Body
from filingmill_builder.base.tokens import load_tokenizer
from filingmill_builder.convert.formats import Source
from filingmill_builder.model.reading import Options
from filingmill_builder.writers import markdown as writer

NAMES = ["doc2dict", "html-to-markdown", "sec2md", "edgartools", "stanford"]
SMALL = 300_000


def run_ours(paths: list[Path], audit: bool) -> tuple[float, list[str]]:
    files = [path.read_bytes() for path in paths]

    def convert(data: bytes) -> str:
        if audit:
            return filingmill.convert(data).markdown
        return writer.write(Source(Body.of(data), "html", Options()).read().blocks)

    seconds = best_seconds(lambda: [convert(data) for data in files], 25)
    return seconds, [convert(data) for data in files]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=NAMES, default=NAMES)
    parser.add_argument("--whole", action="store_true", help="give the paper's parser every file")
    parser.add_argument("--folder", type=Path, help="other HTML files than the corpus's")
    arguments = parser.parse_args()
    paths = sorted((arguments.folder or corpus("edgar/html")).iterdir())
    small = [path for path in paths if arguments.whole or path.stat().st_size < SMALL]
    runs = {
        "filingmill": (paths, run_ours(paths, audit=True)),
        "filingmill, no audit": (paths, run_ours(paths, audit=False)),
    }
    for name in arguments.only:
        given = small if name == "stanford" else paths
        runs[name] = (given, run_peer(name, given))
    speeds = {
        name: sum(path.stat().st_size for path in given) / 1e6 / seconds
        for name, (given, (seconds, _)) in runs.items()
    }
    count = load_tokenizer().count
    print("compiled" if not writer.__file__.endswith(".py") else "not compiled")
    print("|converter|files|MB/s|filingmill is|cl100k tokens|\n|-|-|-|-|-|")
    for name, (given, (_, texts)) in runs.items():
        times = speeds["filingmill"] / speeds[name]
        print(f"|{name}|{len(given)}|{speeds[name]:.2f}|{times:.1f}x|{sum(map(count, texts)):,}|")


if __name__ == "__main__":
    main()
