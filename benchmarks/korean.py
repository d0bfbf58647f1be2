"""HWP beside dochan, and PDF beside PyMuPDF's table finder, in CPU time with the audit on.

python -m benchmarks.korean
"""

import psutil

import filingmill
from benchmarks.common import corpus
from benchmarks.peers import run_peer


def cpu_seconds() -> float:
    """Of this process and of the one that runs PDFium."""
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:2]) for process in family)


def main() -> None:
    print("|format|files|filingmill, s|peer|its s|ratio|\n|-|-|-|-|-|-|")
    for folder, suffix, peer in [
        ("hwp", "hwp", "dochan"),
        ("hwp", "hwpx", "dochan"),
        ("pdf", "pdf", "pymupdf"),
    ]:
        paths = sorted(corpus(f"korea/{folder}").glob(f"*.{suffix}"))
        paths = [path for path in paths if not path.name.startswith("lie_")]  # peers go by the name
        times = []
        for _ in range(3):
            start = cpu_seconds()
            for path in paths:
                filingmill.convert(path)
            times.append(cpu_seconds() - start)
        ours, theirs = min(times), run_peer(peer, paths)[0]
        print(f"|{suffix}|{len(paths)}|{ours:.2f}|{peer}|{theirs:.2f}|{theirs / ours:.1f}x|")


if __name__ == "__main__":
    main()
