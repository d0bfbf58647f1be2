"""From one real table to the drawing and the answers of a new one."""

from dataclasses import dataclass
from random import Random

from filingmill_bench_core.records import Record
from filingmill_ocr_bench.synthesis.answers import answers_of
from filingmill_ocr_bench.synthesis.candidates import Candidate
from filingmill_ocr_bench.synthesis.disguise import disguise
from filingmill_ocr_bench.synthesis.drawing import draw, stack_headers
from filingmill_ocr_bench.synthesis.hardness import tags_of
from filingmill_ocr_bench.synthesis.looks import choose_look
from filingmill_ocr_bench.synthesis.relations import Relation


@dataclass(frozen=True, slots=True)
class Made:
    """`drawing` is the HTML to photograph, and `record` what the set says of the picture."""

    drawing: str
    record: Record
    relation_kinds: list[str]


def make(seed: int, model: str | None, fonts: dict[str, str], source: Candidate) -> Made | None:
    # With the source's hash in the seed, only those who hold the source can undo the changes.
    random = Random(f"{seed} {source.key}")
    names = list(source.names)
    known: list[Relation] = []
    if model:
        from filingmill_ocr_bench.synthesis.proposals import propose

        proposed, known = propose(model.removeprefix("openai:"), source.sheet)
        names += proposed
    disguised = disguise(source.sheet, names, known, random)
    if disguised is None:
        return None
    look = choose_look(random)
    sheet, relations = stack_headers(disguised[0], look), disguised[1]
    record = {
        "answers": answers_of(sheet, look),
        "tags": tags_of(sheet),
        "rows": sheet.height,
        "columns": sheet.width,
        "font": fonts[look.font],
        "relations": [str(relation) for relation in relations],
    }
    drawing = draw(sheet, relations, look, fonts[look.font])
    return Made(drawing, record, [relation.kind for relation in relations])
