"""The audit's verdict on each peer's Markdown of the corpus's HTML.

python -m benchmarks.audit_peers [--only NAME...]
"""

import argparse
from collections import Counter

import filingmill
from benchmarks.common import corpus
from benchmarks.peers import run_peer
from filingmill_builder.model.audit import combine

NAMES = ["doc2dict", "html-to-markdown", "sec2md", "edgartools"]
KINDS = ["lost", "added", "moved", "misplaced"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=NAMES, default=NAMES)
    paths = sorted(corpus("edgar/html").iterdir())
    print(f"| converter | files passed | words kept | values in place | {' | '.join(KINDS)} |")
    print("|---" * (4 + len(KINDS)) + "|")
    for name in ["filingmill", *parser.parse_args().only]:
        if name == "filingmill":
            audits = [filingmill.convert(path).audit for path in paths]
        else:
            texts = run_peer(name, paths)[1]
            audits = [filingmill.audit(*pair) for pair in zip(paths, texts, strict=True)]
        whole = combine(audits)
        kinds = Counter(finding.kind for finding in whole.findings)
        cells = [f"{sum(audit.passed for audit in audits)} of {len(paths)}"]
        cells += [f"{whole.coverage:.2%}", f"{whole.cells_kept / whole.cells:.1%}"]
        print(f"| {name} | {' | '.join(cells + [f'{kinds[kind]:,}' for kind in KINDS])} |")


if __name__ == "__main__":
    main()
