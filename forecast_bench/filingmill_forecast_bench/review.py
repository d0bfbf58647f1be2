"""The plain file in which a person strikes or rewords a set's questions."""

from pathlib import Path

from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import SetupError

_HELP = """\
# A line a target: its id, a colon and its question.
# To strike a target, delete its line or put # before it.
# To reword one, edit the question, keeping its measure, period, unit and scale.
# This file is published with the set, so write no answer in it.

"""


def review_text(questions: dict[str, str]) -> str:
    return _HELP + "".join(f"{id}: {question}\n" for id, question in questions.items())


def read_review(path: Path, generated: dict[str, str]) -> dict[str, str]:
    """The questions that stand, by id. Without the file, all do."""
    return parse_review(path.read_bytes(), str(path), generated) if path.exists() else generated


def parse_review(data: bytes, path: str, generated: dict[str, str]) -> dict[str, str]:
    lines = decode(data).splitlines()
    questions: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if line.strip()[:1] in ("", "#"):
            continue
        id, _, question = (" ".join(part.split()) for part in line.partition(":"))
        if id not in generated or not question:
            raise SetupError(
                f"{path}, line {number}: is not a target's id, a colon and a question on one line"
            )
        if id in questions:
            raise SetupError(f"{path}, line {number}: {id} is listed twice")
        questions[id] = question
    if not questions:
        raise SetupError(f"{path}: strikes every target; delete the file to bring them all back")
    return questions
