"""A forecast set on disk: its instances, their targets, and the answers that lie apart."""

import math
import re
from dataclasses import asdict, dataclass, replace
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import Self

from filingmill_bench_core.records import Record, digest, read_lines, read_manifest
from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import json_bytes, write_bytes
from filingmill_forecast_bench.review import read_review

KIND = "edgar-forecast"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
TARGETS = "targets.jsonl"
ANSWERS = "answers.jsonl"
REJECTED = "rejected.jsonl"
REVIEW = "review.txt"
INSTANCES = "instances"

_NAME = re.compile(r"\w[\w-]*")

History = tuple[tuple[date, float], ...]


@dataclass(frozen=True, slots=True)
class Target:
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
    history: History

    def record(self) -> Record:
        return asdict(self) | {
            "period_start": self.period_start and self.period_start.isoformat(),
            "period_end": self.period_end.isoformat(),
            "history": [{"end": end.isoformat(), "value": value} for end, value in self.history],
        }

    @classmethod
    def of(cls, record: Record) -> Self:
        start = record["period_start"]
        history = [(date.fromisoformat(p["end"]), float(p["value"])) for p in record["history"]]
        parsed: Record = {
            "period_start": date.fromisoformat(start) if start else None,
            "period_end": date.fromisoformat(record["period_end"]),
            "history": tuple(history),
        }
        return cls(**({name: record[name] for name in cls.__slots__} | parsed))


@dataclass(frozen=True, slots=True)
class Instance:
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

    def record(self) -> Record:
        dates = {"period_end": self.period_end.isoformat(), "filed": self.filed.isoformat()}
        return asdict(self) | dates

    @classmethod
    def of(cls, record: Record) -> Self:
        if not _NAME.fullmatch(record["id"]):
            raise ValueError(f"{record['id']!r} cannot name a folder")
        dates: Record = {name: date.fromisoformat(record[name]) for name in ("period_end", "filed")}
        return cls(**({name: record[name] for name in cls.__slots__} | dates))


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
    place = str(folder / MANIFEST)
    generated: dict[str, Target] = {}
    try:
        instances = {each.id: each for each in map(Instance.of, manifest["instances"])}
        for place, record in read_lines(folder / TARGETS):
            target = generated[record["id"]] = Target.of(record)
            if target.instance not in instances or not target.history:
                raise SetupError(f"{place}: needs a history, and an instance of the manifest")
    except (KeyError, TypeError, ValueError) as error:
        raise SetupError(f"{place}: is damaged: {error!r}") from None
    questions = read_review(folder / REVIEW, {id: each.question for id, each in generated.items()})
    targets: dict[str, list[Target]] = {}
    for id, target in generated.items():
        if id in questions:
            targets.setdefault(target.instance, []).append(replace(target, question=questions[id]))
    contents = [manifest["instances"], [target.record() for target in generated.values()]]
    return ForecastSet(folder, instances, targets, generated, digest(contents))
