"""A forecast set on disk: its instances, their targets, and the answers that lie apart."""

import math
import re
from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec.structs import replace

from filingmill_bench_core.records import Record, digest, read_lines, read_manifest, typed
from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import json_bytes, write_bytes

KIND = "edgar-forecast"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
TARGETS = "targets.jsonl"
ANSWERS = "answers.jsonl"
REJECTED = "rejected.jsonl"
REVIEW = "review.txt"
INSTANCES = "instances"

_NAME = re.compile(r"\w[\w-]*")

PERCENTAGE = "percentage"
_HELP = """\
# A line a target: its id, a colon and its question.
# To strike a target, delete its line or put # before it.
# To reword one, edit the question, keeping its measure, period, unit and scale.
# This file is published with the set, so write no answer in it.

"""


class _Stored(msgspec.Struct, frozen=True):
    def record(self) -> Record:
        record: Record = msgspec.to_builtins(self)
        return record


class Point(msgspec.Struct, frozen=True):
    """The value for the quarter, or the day, that ends at `end`."""

    end: date
    value: float


class Target(_Stored, frozen=True):
    """A question, without its answer. Values are in units of 10 ** `scale` of `unit`.

    `history` has earlier quarters by their last day, oldest first, from visible filings only.
    """

    id: str
    instance: str
    question: str
    kind: str
    unit: str
    scale: int
    period_start: date | None
    period_end: date
    origin: str
    measure: str
    history: tuple[Point, ...]


class Instance(_Stored, frozen=True):
    """One hidden 10-Q. `filings` and `tokens` measure what is visible, and `sha256` names it."""

    id: str
    cik: str
    company: str
    period_end: date
    filed: date
    filed_is_estimated: bool
    filings: int
    tokens: int
    sha256: str

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.id):
            raise ValueError(f"{self.id!r} cannot name a folder")


class _Manifest(msgspec.Struct):
    instances: list[Instance]


@dataclass(frozen=True, slots=True)
class ForecastSet:
    """A set as reviewed: `targets` lists those that stand, by instance, in their present words.

    `generated` has every target by id as it was first written, and `hash` ignores the review.
    """

    folder: Path
    instances: dict[str, Instance]
    targets: dict[str, list[Target]]
    generated: dict[str, Target]
    hash: str

    @property
    def standing(self) -> list[Target]:
        return [target for targets in self.targets.values() for target in targets]

    @property
    def reworded(self) -> list[Target]:
        return [target for target in self.standing if target != self.generated[target.id]]

    def instance_folder(self, instance: str) -> Path:
        """All that a model may see. A link in its place could lead to the answers."""
        folder = self.folder.resolve() / INSTANCES / instance
        if folder.resolve() != folder or not folder.is_dir():
            raise SetupError(f"{self.folder / INSTANCES / instance}: is missing, or is a link")
        return folder

    def check_filings(self, instance: str) -> None:
        """Stop if a model would not see what the set was made with: it would still be scored."""
        folder = self.instance_folder(instance)
        if any(path.is_symlink() for path in [folder / "filings", *folder.glob("filings/*.md")]):
            raise SetupError(
                f"{folder}: its filings are links, which no tool follows: copy the set "
                "(cp -rL), or download it with --local-dir"
            )
        if filings_hash(folder) != self.instances[instance].sha256:
            raise SetupError(
                f"{folder}: its filings were changed, added to or removed since the set was made"
            )

    def questions(self, instance: str) -> dict[str, str]:
        return {target.id: target.question for target in self.targets[instance]}

    def write_questions(self) -> None:
        """Bring each instance's own list of questions in line with the review."""
        for instance in self.instances:
            path = self.instance_folder(instance) / "questions.json"
            data = json_bytes(self.questions(instance) if instance in self.targets else {}, 1)
            if not path.is_file() or path.read_bytes() != data:
                write_bytes(path, data, durable=False)

    def answers(self) -> dict[str, float]:
        path = self.folder / ANSWERS
        if not path.is_file():
            raise SetupError(f"{self.folder}: has no {ANSWERS}: it was shared without its answers")
        answers = {}
        for place, record in read_lines(path):
            answer = record.get("answer")
            if not isinstance(answer, int | float) or not math.isfinite(answer):
                raise SetupError(f"{place}: has no number as its answer")
            answers[str(record.get("id"))] = float(answer)
        if missing := [target.id for target in self.standing if target.id not in answers]:
            raise SetupError(f"{path}: has no answer to {missing[0]}")
        return answers


def filings_hash(folder: Path) -> str:
    """Of an instance's filings, whichever line ends a checkout has given them."""
    return digest(
        {
            f"filings/{path.name}": sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
            for path in folder.glob("filings/[!.]*.md")
        }
    )


def open_set(folder: Path) -> ForecastSet:
    manifest = read_manifest(folder / MANIFEST, KIND, FORMAT_VERSION)
    instances = {each.id: each for each in typed(manifest, _Manifest, folder / MANIFEST).instances}
    generated: dict[str, Target] = {}
    for place, record in read_lines(folder / TARGETS):
        target = typed(record, Target, place)
        if target.instance not in instances or not target.history:
            raise SetupError(f"{place}: needs a history, and an instance of the manifest")
        generated[target.id] = target
    questions = _read_review(folder / REVIEW, {id: each.question for id, each in generated.items()})
    targets: dict[str, list[Target]] = {}
    for id, target in generated.items():
        if id in questions:
            targets.setdefault(target.instance, []).append(replace(target, question=questions[id]))
    contents = [manifest["instances"], [target.record() for target in generated.values()]]
    return ForecastSet(folder, instances, targets, generated, digest(contents))


def review_text(questions: dict[str, str]) -> str:
    return _HELP + "".join(f"{id}: {question}\n" for id, question in questions.items())


def _read_review(path: Path, generated: dict[str, str]) -> dict[str, str]:
    """The questions that stand, by id. Without the file, all do."""
    if not path.exists():
        return generated
    lines = decode(path.read_bytes()).splitlines()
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
