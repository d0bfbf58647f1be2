"""XML forms beside the paper's parser: speed on one core, audit on, and tokens.

Both convert the same submissions from disk. Tokens are counted on the filings as they are, since
repeated records would flatter a table that states a constant once.
"""

import json
import os
import re
import subprocess
import tempfile
from html import unescape
from pathlib import Path

import filingmill
from benchmarks.common import best_seconds, corpus, offline, peer_python
from benchmarks.xml_samples import submission, write_repeated
from filingmill_builder.base.tokens import load_tokenizer

SIZE = 2_000_000
LARGE = [
    ("N-PORT", "NPORT.Dupree.xml", "NPORT-P", "invstOrSec"),
    ("ABS-EE, auto loans", "EX-102-autoloan_0001104659-26-111517.first3.xml", "ABS-EE", "assets"),
    ("ABS-EE, CMBS", "EX-102-cmbs_2017-11.xml", "ABS-EE", "assets"),
    ("13F", "13F-HR_Bull-Street-Advisors-LLC_0001790837-23-000002.txt", "13F-HR", "infoTable"),
]
_PEER = """
import contextlib, json, pathlib, sys, time
import stanford_edgar_parser as peer
timed, real = ([pathlib.Path(name) for name in names] for names in json.load(sys.stdin))
with contextlib.redirect_stdout(sys.stderr):
    for path in real:
        peer.main_one(path, to_mmd=True)
    times = []
    for _ in range(2):
        start = time.process_time()
        for path in timed:
            peer.main_one(path, to_mmd=True)
        times.append(time.process_time() - start)
texts = [path.with_suffix(".md").read_text("utf-8") for path in real]
json.dump([min(times), "".join(texts)], sys.stdout)
"""


def peer(timed: list[Path], real: list[Path]) -> tuple[float, str]:
    python = peer_python("stanford", "stanford-edgar-parser==0.1.3")
    result = subprocess.run(
        offline(python, "-c", _PEER),
        input=json.dumps([timed, real], default=str),
        capture_output=True,
        encoding="utf-8",
        check=True,
        env=os.environ | {"SEC_PARSER_SKIP_OCR": "1"},
    )
    seconds, text = json.loads(result.stdout)
    return seconds, text


def convert(paths: list[Path]) -> str:
    conversions = [filingmill.convert(path) for path in paths]
    if not all(x.audit.passed and not x.audit.plain for x in conversions):
        raise SystemExit(f"an audit failed among {paths}")
    return "".join(conversion.markdown for conversion in conversions)


def kept(paths: list[Path], text: str) -> float:
    """The share of the sources' distinct values of four characters or more that `text` has."""
    source = unescape("".join(path.read_text("utf-8") for path in paths))
    values = set(re.findall(r">\s*([\w .-]{4,}?)\s*</", source)) - {"true", "false"}
    bare = text.replace(",", "")
    return sum(value.rstrip("0").rstrip(".") in bare for value in values) / len(values)


def report(title: str, timed: list[Path], real: list[Path]) -> None:
    count = load_tokenizer().count
    ours = convert(real)
    seconds = best_seconds(lambda: convert(timed), 5)
    peer_seconds, theirs = peer(timed, real)
    megabytes = sum(path.stat().st_size for path in timed) / 1e6
    speeds = f"{megabytes / seconds:.1f} | {megabytes / peer_seconds:.2f}"
    tokens = (
        f"{count(ours):,} | {count(theirs):,} | {kept(real, ours):.0%} | {kept(real, theirs):.0%}"
    )
    print(f"| {title} | {speeds} | {peer_seconds / seconds:.0f}x | {tokens} |", flush=True)


def main() -> None:
    print("| form | MB/s | the paper's | ratio | tokens | the paper's | values | its |")
    print("|-" * 8 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for title, name, form, record in LARGE:
            real, large = Path(scratch, "real.txt"), Path(scratch, "large.txt")
            real.write_bytes(submission(name, form))
            write_repeated(large, real.read_bytes(), record, SIZE)
            report(title, [large], [real])
        fours = []
        for source in sorted(corpus("edgar/xml").glob("4_*")):
            fours.append(Path(scratch, source.name))
            fours[-1].write_bytes(source.read_bytes())
        report("Form 4, a batch", fours * 10, fours)


if __name__ == "__main__":
    main()
