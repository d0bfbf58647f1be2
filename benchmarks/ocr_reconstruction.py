"""The paper's reconstruction experiment: can a table be rebuilt from its Markdown alone?

python -m benchmarks.ocr_reconstruction [INPUT...] [--count 100] [--model openai:MODEL -o DIR]

Generated tables, as a filing agent's HTML, go through each converter. The table reader rebuilds
HTML from the Markdown, or a model does, and that is scored as an EDGAR-OCR prediction is.
"""

import argparse
import statistics
import sys
import tempfile
from itertools import islice
from pathlib import Path

import filingmill
from benchmarks.common import corpus
from benchmarks.peers import PEERS, run_peer
from filingmill_bench_core.intervals import bootstrap
from filingmill_bench_core.records import Record, digest
from filingmill_bench_core.runs import Identity, execute
from filingmill_builder.base.errors import FilingmillError
from filingmill_builder.base.files import write_text
from filingmill_builder.base.tokens import load_tokenizer
from filingmill_builder.inputs import find_inputs
from filingmill_builder.workers import Pool
from filingmill_ocr_bench.scoring import read_reply, score_table
from filingmill_ocr_bench.sets import CLEAN
from filingmill_ocr_bench.synthesis import make
from filingmill_ocr_bench.synthesis.candidates import all_candidates
from filingmill_ocr_bench.synthesis.drawing import FONTS
from filingmill_ocr_bench.synthesis.tiers import queues
from filingmill_ocr_bench.tables import flat, table_html
lazy from filingmill_builder.ocr.chat import Chat

# Its defaults would write `nan` in empty cells and drop separators, which is no fair test.
PEERS["pandas"] = (
    ["pandas", "tabulate", "lxml", "beautifulsoup4", "html5lib"],
    1,
    "import io, pandas\n"
    "def convert(text):\n"
    "    frame = pandas.read_html(io.StringIO(text), thousands=None, keep_default_na=False)[0]\n"
    "    return frame.to_markdown(index=False, headers=[], disable_numparse=True)",
)
_COMPARED = ["stanford", "edgartools", "pandas"]
_MEASURES = ("score", "adjusted_recall", "weighted_recall", "exact_shape")
_PROMPT = """\
Below is a table from a filing, as Markdown. Write it as one HTML <table>, as it was printed: one
<td> for each cell, colspan and rowspan for merged cells, and <b>, <i>, <u>, <sup> and <sub> for
formatting. In the Markdown, || continues the cell to its left and ^^ the cell above.

"""


def converted(name: str, pages: list[str]) -> list[str]:
    if name == "filingmill":
        return [filingmill.convert(page.encode()).markdown for page in pages]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.html") for number in range(len(pages))]
        for path, page in zip(paths, pages, strict=True):
            write_text(path, page, durable=False)
        return run_peer(name, paths)[1]


def rebuilt_by_parser(texts: list[str]) -> list[str]:
    return [table_html(flat(*parts)) if parts else "" for parts in map(read_reply, texts)]


def rebuilt_by_model(texts: list[str], model: str, folder: Path) -> list[str]:
    """The replies are kept in `folder`, so a second call pays only for what is left."""
    chat = Chat(model.removeprefix("openai:"))
    tasks = [str(number) for number in range(len(texts))]

    def rebuild(task: str, repeat: int) -> Record:
        reply = chat.ask(_PROMPT + texts[int(task)])
        return {"output": reply.pages[0], "raw": reply.raw}

    identity = Identity("reconstruction", chat.name, digest(texts), digest(_PROMPT))
    outcome = execute(folder, identity, folder, tasks, rebuild, progress=True)
    if outcome.left:
        sys.exit(outcome.summary())
    results = outcome.run.results()
    return [results[task]["output"] for task in tasks]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", help="other filings than the corpus's")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="*", choices=_COMPARED, default=_COMPARED, help="peers")
    parser.add_argument("--model", help="openai:MODEL, to rebuild in place of the table reader")
    parser.add_argument("-o", "--output", type=Path, help="keep the pages, Markdown and replies")
    arguments = parser.parse_args()
    if arguments.model and not arguments.output:
        parser.error("--model needs -o, to keep the replies in")
    fonts = {kind: choices[-1] for kind, choices in FONTS.items()}
    with Pool() as pool:
        found = all_candidates(pool, find_inputs(arguments.inputs or [str(corpus("edgar"))]), [])
        sources = queues(found, [CLEAN], arguments.count, arguments.seed)[CLEAN]
    made = (make(arguments.seed, None, fonts, (CLEAN, source)) for source in sources)
    tables = list(islice(filter(None, made), arguments.count))
    pages = [f"<html><body>\n{table.drawing}\n</body></html>" for table in tables]
    count = load_tokenizer().count
    print(f"{len(tables)} tables, rebuilt by {arguments.model or 'the table reader'}")
    print("|converter|score|adjusted recall|weighted recall|exact shape|tokens|\n|-|-|-|-|-|-|")
    for name in ["filingmill", *arguments.only]:
        texts = converted(name, pages)
        for number, (page, text) in enumerate(zip(pages, texts, strict=True)):
            if arguments.output:
                write_text(arguments.output / f"{number}.html", page, durable=False)
                write_text(arguments.output / f"{number}.{name}.md", text, durable=False)
        rebuilt = (
            rebuilt_by_model(texts, arguments.model, arguments.output / name)
            if arguments.model
            else rebuilt_by_parser(texts)
        )
        scores = [score_table(t.record["answers"], h) for t, h in zip(tables, rebuilt, strict=True)]
        figures = [bootstrap([s.measures[m] for s in scores]).percent() for m in _MEASURES]
        print(f"|{name}|{'|'.join(figures)}|{statistics.fmean(map(count, texts)):,.0f}|")


if __name__ == "__main__":
    try:
        main()
    except FilingmillError as error:
        sys.exit(str(error))
