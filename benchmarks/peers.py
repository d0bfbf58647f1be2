"""The other converters, each run offline in an environment of its own."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.common import offline, peer_python

# For each: what to install, how often to run it, and its conversion of a `text` or a `path`.
PEERS = {
    "doc2dict": (
        ["doc2dict==0.7.1", "selectolax<1"],
        3,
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
    "dochan": (
        ["dochan==1.15.0"],
        3,
        "from dochan import Dochan\ndef convert(path): return Dochan(path).to_markdown()",
    ),
    "pymupdf": (
        ["pymupdf"],
        1,
        "import pymupdf\n"
        "def convert(path): return '\\n'.join(\n"
        "    page.get_text() + '\\n'.join(table.to_markdown() for table in page.find_tables())\n"
        "    for page in pymupdf.open(path))",
    ),
}
_DRIVER = """
import json, sys, time
paths, repeats, by_path = json.load(sys.stdin)
files, times = [open(path, "rb").read() for path in paths], []
for _ in range(repeats):
    start = time.process_time()
    given = paths if by_path else (data.decode("utf-8", "replace") for data in files)
    texts = list(map(convert, given))
    times.append(time.process_time() - start)
json.dump([min(times), texts], open("result.json", "w"))
"""


def run_peer(name: str, paths: list[Path]) -> tuple[float, list[str]]:
    """The best CPU time of a peer on these files, and its texts."""
    requirements, repeats, code = PEERS[name]
    task = [[str(path.resolve()) for path in paths], repeats, "convert(path)" in code]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            offline(peer_python(name, *requirements), "-c", code + _DRIVER),
            input=json.dumps(task).encode(),
            stdout=subprocess.DEVNULL,
            check=True,
            cwd=folder,
            env=os.environ | {"SEC_PARSER_SKIP_OCR": "1", "ORT_DISABLE_TELEMETRY": "1"},
        )
        seconds, texts = json.loads(Path(folder, "result.json").read_text("utf-8"))
    return seconds, texts
