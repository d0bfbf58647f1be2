"""Time and memory of HTML conversion as a document and a table grow tenfold.

python -m benchmarks.html_growth
"""

import tempfile
from pathlib import Path

from benchmarks.build_runs import measured
from benchmarks.common import corpus


def long_document(megabytes: int) -> bytes:
    """A real report's body, over and over."""
    html = (corpus("edgar/html") / "aapl-10-k-2024-11-01.html").read_bytes()
    start, end = html.index(b">", html.index(b"<body")) + 1, html.rindex(b"</body>")
    return html[:start] + html[start:end] * (megabytes * 10**6 // (end - start)) + html[end:]


def long_table(rows: int) -> bytes:
    row = "<tr><td>Holding {0}</td><td>$</td><td>({0:,}</td><td>)</td><td>{0}.5</td><td>%</td></tr>"
    header = "<tr><td></td><td colspan=3><b>Value</b></td><td colspan=2><b>Rate</b></td></tr>"
    return f"<table>{header}{''.join(map(row.format, range(rows)))}</table>".encode()


def main() -> None:
    print("|input|MB|CPU seconds|peak MB|\n|-|-|-|-|")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "input.html")
        for name, make, sizes in [
            ("document", long_document, (10, 100)),
            ("table of {:,} rows", long_table, (5_000, 50_000, 500_000)),
        ]:
            for size in sizes:
                megabytes = path.write_bytes(make(size)) / 1e6
                run = measured("-m", "filingmill", "convert", path, "-o", Path(scratch, "out"))
                costs = f"{run.cpu_seconds:.2f}|{run.memory:.0f}"
                print(f"|{name.format(size)}|{megabytes:.1f}|{costs}|")


if __name__ == "__main__":
    main()
