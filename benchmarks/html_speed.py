"""HTML conversion beside the peers: speed on one core, and the tokens of the result.

python -m benchmarks.html_speed [--only NAME...] [--folder FOLDER...] [--rounds N] [--whole]

Every converter gets the same bytes in memory: the bare HTML files of each folder. The converters
take turns, and the best CPU time of each counts. The paper's parser is timed on the files under
300 kB, unless `--whole` is given.
"""

import argparse
from pathlib import Path

import filingmill
from benchmarks.common import best_seconds, corpus
from benchmarks.peers import run_peer
from filingmill_builder.base.tokens import load_tokenizer
from filingmill_builder.writers import markdown as writer

FOLDERS = ["edgar/html", "edgar/reports", "edgar/history"]
NAMES = ["doc2dict", "html-to-markdown", "sec2md", "edgartools", "stanford"]
SMALL = 300_000


def run_ours(paths: list[Path]) -> tuple[float, list[str]]:
    files = [path.read_bytes() for path in paths]
    texts: list[str] = []

    def convert_all() -> None:
        texts[:] = [filingmill.convert(data).markdown for data in files]

    return best_seconds(convert_all, 3), texts


def report(folder: Path, peers: list[str], rounds: int, whole: bool) -> None:
    paths = sorted(folder.rglob("*.htm*"))
    small = [path for path in paths if whole or path.stat().st_size < SMALL]
    given = {name: small if name == "stanford" else paths for name in ["filingmill", *peers]}
    given = {name: files for name, files in given.items() if files}
    speeds = dict.fromkeys(given, 0.0)
    texts: dict[str, list[str]] = {}
    for _ in range(rounds):
        for name, files in given.items():
            seconds, texts[name] = (
                run_ours(files) if name == "filingmill" else run_peer(name, files)
            )
            megabytes = sum(path.stat().st_size for path in files) / 1e6
            speeds[name] = max(speeds[name], megabytes / seconds)
    count = load_tokenizer().count
    for name, speed in speeds.items():
        times, tokens = speeds["filingmill"] / speed, sum(map(count, texts[name]))
        row = f"|{folder.name}|{name}|{len(given[name])}|{speed:.2f}|{times:.1f}x|{tokens:,}|"
        print(row, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=NAMES, default=NAMES)
    parser.add_argument("--folder", nargs="+", type=Path, help="other folders than the corpus's")
    parser.add_argument("--rounds", type=int, default=2, help="turns for each converter")
    parser.add_argument("--whole", action="store_true", help="give the paper's parser every file")
    arguments = parser.parse_args()
    print("not compiled" if writer.__file__.endswith(".py") else "compiled")
    print("|folder|converter|files|MB/s|filingmill is|cl100k tokens|\n|-|-|-|-|-|-|")
    for folder in arguments.folder or map(corpus, FOLDERS):
        report(folder, arguments.only, arguments.rounds, arguments.whole)


if __name__ == "__main__":
    main()
