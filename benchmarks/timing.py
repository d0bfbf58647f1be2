"""Every command and its Python function on a small input, a usual one and ten times that.

python -m benchmarks.timing [files] [datasets] [ocr] [forecast]

A command's time includes its start, and a function's does not. The Hub is a server on loopback.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from itertools import count
from pathlib import Path

import filingmill
from benchmarks.common import ROOT, corpus

Job = tuple[str, list[object], Callable[[], object]]
FORMATS = {
    "HTML": "edgar/history/NVDA",
    "submissions": "edgar/submissions",
    "text": "edgar/legacy",
    "XML": "edgar/xml",
    "PDF": "korea/pdf",
    "HWP": "korea/hwp",
    "DART": "korea/dart",
}
SIZES = ("small", "usual", "10x")
_numbers = count()


def fresh() -> str:
    return f"out-{next(_numbers)}"


def sized(folder: str, size: str) -> Path:
    """A folder's smallest file, the folder, or ten copies that differ by their last blanks."""
    paths = [path for path in corpus(folder).iterdir() if path.suffix != ".json"]
    target = Path(size, folder.replace("/", "-"))
    if not target.exists():
        target.mkdir(parents=True)
        for path in [min(paths, key=os.path.getsize)] if size == "small" else paths:
            for copy in range(10 if size == "10x" else 1):
                (target / f"{copy}-{path.name}").write_bytes(path.read_bytes() + b" " * copy)
    return target


def file_jobs(size: str) -> Iterator[Job]:
    for name, folder in FORMATS.items():
        inputs = sized(folder, size)
        call = partial(lambda inputs: filingmill.convert_all(inputs, fresh()), inputs)
        yield f"convert {name}", ["convert", inputs, "-o", fresh()], call
    html, hwp = sized(FORMATS["HTML"], size), sized(FORMATS["HWP"], size)
    yield (
        "convert to GFM",
        ["convert", html, "-o", fresh(), "--dialect", "gfm"],
        lambda: filingmill.convert_all(html, fresh(), dialect="gfm"),
    )
    yield (
        "convert to JSON",
        ["convert", html, "-o", fresh(), "--format", "json"],
        lambda: filingmill.convert_all(html, fresh(), format="json"),
    )
    yield (
        "tables",
        ["tables", html, "-o", f"{fresh()}.parquet"],
        lambda: filingmill.tables(html, f"{fresh()}.parquet"),
    )
    yield "chunk", ["chunk", html, "--max-tokens", 512], lambda: list(filingmill.chunk(html, 512))
    page = max(html.iterdir(), key=os.path.getsize).read_bytes()
    Path("page.htm").write_bytes(page * (10 if size == "10x" else 1))
    yield "view", ["view", "page.htm"], lambda: filingmill.view("page.htm")
    markdown = filingmill.convert("page.htm").markdown
    Path("page.md").write_text(markdown, "utf-8")
    yield "audit", ["audit", "page.htm", "page.md"], lambda: filingmill.audit("page.htm", markdown)
    filingmill.convert_all(hwp, texts := fresh())
    yield "measure", ["measure", hwp, texts], lambda: filingmill.measure(hwp, texts)


def dataset_jobs(size: str) -> Iterator[Job]:
    inputs, data, c4 = sized("edgar/html", size), fresh(), corpus("c4")
    quiet = {"progress": False}
    yield "build", ["build", inputs, "-o", fresh()], lambda: filingmill.build(inputs, fresh())
    filingmill.build(inputs, data, accept=["all"])
    yield "stats", ["stats", data], lambda: filingmill.stats(data)
    yield (
        "overlap",
        ["overlap", data, "--reference", c4, "--work-dir", fresh()],
        lambda: filingmill.overlap(data, c4, work_dir=fresh(), **quiet),
    )
    yield "dedup", ["dedup", data], lambda: filingmill.dedup(data, **quiet)
    yield (
        "derive",
        ["derive", data, "-o", fresh(), "--main-only"],
        lambda: filingmill.derive(data, fresh(), main_only=True),
    )
    yield "card", ["card", data], lambda: filingmill.card(data)
    yield (
        "publish",
        ["publish", data, f"a/{fresh()}"],
        lambda: filingmill.publish(data, f"a/{fresh()}", **quiet),
    )


def ocr_jobs(size: str) -> Iterator[Job]:
    ocr, tables, made, run = filingmill.ocr, 3 * 10 ** SIZES.index(size), fresh(), fresh()
    inputs = ROOT / "examples" if size == "small" else corpus("edgar")
    yield (
        "ocr generate",
        ["ocr", "generate", inputs, "-o", made, "--count", tables],
        lambda: ocr.generate(inputs, fresh(), count=tables),
    )
    yield (
        "ocr run",
        ["ocr", "run", made, "--model", "tesseract", "-o", run],
        lambda: ocr.run(made, "tesseract", fresh()),
    )
    yield "ocr score", ["ocr", "score", made, run], lambda: ocr.score(made, run)
    yield "ocr report", ["ocr", "report", run], lambda: ocr.report(run)


def forecast_jobs(size: str) -> Iterator[Job]:
    bench, made, run = filingmill.forecast, fresh(), fresh()
    inputs = ROOT / "examples/history" if size == "small" else corpus("edgar/history")
    most = 30 if size == "10x" else 3
    yield (
        "forecast generate",
        ["forecast", "generate", inputs, "-o", made, "--count", most],
        lambda: bench.generate(inputs, fresh(), count=most),
    )
    yield (
        "forecast run",
        ["forecast", "run", made, "--model", "baseline:last", "-o", run],
        lambda: bench.run(made, "baseline:last", fresh()),
    )
    yield "forecast score", ["forecast", "score", made, run], lambda: bench.score(made, run)
    yield "forecast report", ["forecast", "report", run], lambda: bench.report(run)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def python(*arguments: object) -> Callable[[], object]:
    """A run that may report a failed input, but must start."""

    def run() -> None:
        done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True)
        if done.returncode > 1:
            sys.exit(done.stderr.decode())

    return run


def start_up() -> None:
    script = shutil.which("filingmill", path=Path(sys.executable).parent) or sys.exit("install it")
    Path("a.htm").write_bytes(min(corpus("edgar/html").iterdir(), key=os.path.getsize).read_bytes())
    commands = {
        "bare": python("-c", "import selectolax.lexbor, click"),
        "--help": python(script, "--help"),
        "convert a Form 4": python(
            script, "convert", ROOT / "examples/filings/quillhaven-form-4.txt"
        ),
        "convert a small page": python(script, "convert", "a.htm"),
    }
    rounds = [[seconds(command) for command in commands.values()] for _ in range(20)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    for name, least in zip(commands, best, strict=True):
        print(f"{name}: {1000 * least:.0f} ms, {least / best[0]:.2f}x")


def main(words: list[str]) -> None:
    sys.path.append(str(ROOT / "tests" / "support"))
    from hub_server import HubServer

    groups = {
        "files": file_jobs,
        "datasets": dataset_jobs,
        "ocr": ocr_jobs,
        "forecast": forecast_jobs,
    }
    times: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), HubServer() as hub:
        os.environ.update(hub.environment(Path(scratch, "home")))
        start_up()
        for group in words or groups:
            for size in SIZES:
                for name, arguments, call in groups[group](size):
                    command = seconds(python("-m", "filingmill", *arguments))
                    if size == "small":
                        call()  # imports are paid once
                    times.setdefault(name, []).append(f"{command:.2f} / {seconds(call):.2f}")
    print(f"|seconds, command / function|{'|'.join(SIZES)}|\n|-|-|-|-|")
    for name, row in times.items():
        print(f"|{name}|{'|'.join(row)}|")


if __name__ == "__main__":
    main(sys.argv[1:])
