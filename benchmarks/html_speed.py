"""HTML conversion beside the peers: speed on one core, and the tokens of the result.

python -m benchmarks.html_speed [--only NAME...] [--folder FOLDER]

Every converter gets the same bytes in memory and its best CPU time counts. The paper's parser is
timed on the files under 300 kB, unless `--whole` is given.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import filingmill
from benchmarks.common import best_seconds, corpus, offline, peer_python
from builder.body import Body
from builder.markdown import writer
from builder.readers.html import open_source
from builder.source import Options
from builder.tokens import load_tokenizer

# For each: what to install, how often to run it, and its conversion of `text`.
PEERS = {
    "doc2dict": (
        ["doc2dict==0.7.1", "selectolax<1"],
        5,
        "from doc2dict import html2dict, flatten_dict\n"
        "def convert(text): return flatten_dict(html2dict(text), 'markdown')",
    ),
    "html-to-markdown": (
        ["html-to-markdown"],
        3,
        "import html_to_markdown\ndef convert(text): return html_to_markdown.convert(text).content",
    ),
    "sec2md": (["sec2md"], 1, "from sec2md import convert_to_markdown as convert"),
    "edgartools": (
        ["edgartools"],
        1,
        "from edgar.documents import parse_html\n"
        "def convert(text): return parse_html(text).to_markdown()",
    ),
    "stanford": (
        ["stanford-edgar-parser==0.1.3"],
        1,
        "import pathlib, stanford_edgar_parser as peer\n"
        "def convert(text):\n"
        "    pathlib.Path('a.html').write_text(text, 'utf-8')\n"
        "    peer.main_one(pathlib.Path('a.html'), to_mmd=True)\n"
        "    return pathlib.Path('a.md').read_text('utf-8')",
    ),
}
SMALL = 300_000
_DRIVER = """
import json, sys, time
paths, repeats = json.load(sys.stdin)
files, times = [open(path, "rb").read() for path in paths], []
for _ in range(repeats):
    start = time.process_time()
    texts = [convert(data.decode("utf-8", "replace")) for data in files]
    times.append(time.process_time() - start)
json.dump([min(times), texts], open("result.json", "w"))
"""


def run_peer(name: str, paths: list[Path]) -> tuple[float, list[str]]:
    requirements, repeats, code = PEERS[name]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            offline(peer_python(name, *requirements), "-c", code + _DRIVER),
            input=json.dumps([[str(path.resolve()) for path in paths], repeats]).encode(),
            stdout=subprocess.DEVNULL,
            check=True,
            cwd=folder,
            env=os.environ | {"SEC_PARSER_SKIP_OCR": "1"},
        )
        seconds, texts = json.loads(Path(folder, "result.json").read_text("utf-8"))
    return seconds, texts


def run_ours(paths: list[Path], audit: bool) -> tuple[float, list[str]]:
    files = [path.read_bytes() for path in paths]

    def convert(data: bytes) -> str:
        if audit:
            return filingmill.convert(data).markdown
        return writer.write(open_source(Body.of(data), Options()).read().blocks)

    seconds = best_seconds(lambda: [convert(data) for data in files], 5)
    return seconds, [convert(data) for data in files]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=list(PEERS), default=list(PEERS))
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
