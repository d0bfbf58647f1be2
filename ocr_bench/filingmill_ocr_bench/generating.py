"""Generating a set: real tables are chosen, disguised, drawn and photographed."""

import hashlib
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from pathlib import Path

from filingmill_bench_core.records import Record
from filingmill_builder.base.errors import InputError, ServiceError, SetupError
from filingmill_builder.base.files import json_bytes, write_bytes, write_json
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.base.version import VERSION
from filingmill_builder.inputs import Paths, find_inputs
from filingmill_builder.workers import Failure, Pool
from filingmill_ocr_bench import sets
from filingmill_ocr_bench.synthesis import Made, make
from filingmill_ocr_bench.synthesis.candidates import Candidate, all_candidates
from filingmill_ocr_bench.synthesis.drawing import KOREAN_FONTS
from filingmill_ocr_bench.synthesis.tiers import queues
lazy from filingmill_ocr_bench.synthesis.camera import Camera, finished, open_camera


@dataclass(slots=True)
class Generated:
    """A new set. `failures` names each input that could not be read, with the cause.

    `notes` say why a tier has no tables.
    """

    folder: Path
    wanted: int
    manifest: Record = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def count(self) -> int:
        return int(self.manifest["count"])

    def summary(self) -> str:
        manifest = self.manifest
        relations = manifest["relations"]
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in relations.items())
        tiers = ", ".join(f"{count} {tier}" for tier, count in manifest["tiers"].items())
        lines = [
            f"{self.count} tables are in {self.folder}: {tiers}",
            f"{sum(relations.values()):,} relations found and verified, in "
            f"{manifest['tables_with_relations']} tables" + (f": {kinds}" if kinds else ""),
            f"{manifest['alternatives']:,} alternative answers, for "
            f"{manifest['tables_with_alternatives']} tables",
        ]
        lines += self.notes
        if self.count < self.wanted:
            lines.append(
                f"these filings have no more distinct tables: {self.wanted} were asked for"
            )
        return "\n".join(lines)


def generate_set(
    inputs: Paths,
    folder: Path,
    count: int,
    seed: int,
    tiers: Sequence[str],
    model: str | None,
    workers: int | None,
    progress: bool,
) -> Generated:
    if count < 1:
        raise SetupError(f"the count must be 1 or more, not {count}")
    if not tiers or not set(tiers) <= set(sets.TIERS):
        raise SetupError(f"the tiers are {', '.join(sets.TIERS)}, not {', '.join(tiers)!r}")
    if model and not (model.startswith("openai:") and model.removeprefix("openai:")):
        raise SetupError(f"a model that proposes is named openai:MODEL, not {model!r}")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SetupError(f"{folder}: is not empty: name another folder")
    found = find_inputs(inputs, exclude=str(folder))
    result = Generated(folder, count)
    folder.parent.mkdir(parents=True, exist_ok=True)
    # The set appears whole or not at all.
    with (
        tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch,
        open_camera() as camera,
        Pool(workers) as pool,
    ):
        draft = Path(scratch, "set")
        wanted = [tier for tier in sets.TIERS if tier in tiers]
        candidates = all_candidates(pool, found, result.failures, progress)
        chosen = queues(candidates, wanted, count, seed)
        if not camera.fonts.keys() >= KOREAN_FONTS.keys() and next(
            chosen.get(sets.KOREAN, iter(())), None
        ):
            raise SetupError(
                "Korean tables need a Korean font: run apt install fonts-nanum, "
                "or name the other tiers with --tier"
            )
        studio = _Studio(pool, partial(make, seed, model, camera.fonts), camera, draft)
        records = studio.fill(chosen, count, progress)
        made = {record["tier"] for record in records}
        result.notes += [
            f"there is no {tier} tier: these filings have no table that suits it"
            for tier in wanted[:count]
            if tier not in made
        ]
        if not records:
            causes = "".join(f"; {failure}" for failure in result.failures[:3])
            raise InputError(f"the inputs have no table of figures that is fit to draw{causes}")
        write_bytes(draft / sets.METADATA, b"".join(map(json_bytes, records)))
        result.manifest = {
            "kind": sets.KIND,
            "format_version": sets.FORMAT_VERSION,
            "version": VERSION,
            "seed": seed,
            "model": model,
            "browser": camera.version,
            "relations": dict(studio.relations.most_common()),
            **_totals(records),
        }
        write_json(draft / sets.MANIFEST, result.manifest)
        result.manifest["set_hash"] = sets.open_set(draft).hash
        write_json(draft / sets.MANIFEST, result.manifest)
        folder.mkdir(exist_ok=True)
        for name in ("images", sets.METADATA, sets.MANIFEST):
            shutil.move(draft / name, folder / name)
    return result


class _Studio:
    """Makes and photographs tables into a set's folder."""

    def __init__(
        self,
        pool: Pool,
        work: Callable[[tuple[str, Candidate]], Made | None],
        camera: Camera,
        folder: Path,
    ) -> None:
        self._pool = pool
        self._work = work
        self._camera = camera
        self._folder = folder
        self.relations: Counter[str] = Counter()

    def fill(
        self, chosen: dict[str, Iterator[Candidate]], count: int, progress: bool
    ) -> list[Record]:
        """The records of `count` tables, shared evenly among the tiers while each has more.

        The tiers take turns, so the first few tables of a set are a fair sample of it.
        """
        by_tier: dict[str, list[Record]] = {tier: [] for tier in chosen}
        with progress_bar(count, "tables", progress) as bar:
            while batch := _next_batch(chosen, {t: len(rs) for t, rs in by_tier.items()}, count):
                for (tier, _), made in self._pool.map(self._work, batch, ordered=True):
                    if isinstance(made, Failure):
                        raise (ServiceError if made.passing else InputError)(made.cause)
                    if made and (record := self._shoot(made, f"{tier}{len(by_tier[tier])}.png")):
                        by_tier[tier].append(record)
                        bar.update()
        records = [record for turn in zip_longest(*by_tier.values()) for record in turn if record]
        for number, record in enumerate(records, 1):
            file_name = f"images/{number:04}.png"
            (self._folder / record["file_name"]).rename(self._folder / file_name)
            record.update(id=f"{number:04}", file_name=file_name)
        return records

    def _shoot(self, made: Made, name: str) -> Record | None:
        picture = self._camera.shoot(made.drawing)
        if picture is None:
            return None
        picture = finished(picture, made.record["tier"], made.seed)
        write_bytes(self._folder / "images" / name, picture, durable=False)
        self.relations.update(made.relation_kinds)
        sha256 = hashlib.sha256(picture).hexdigest()
        return {"id": name, "file_name": f"images/{name}", **made.record, "sha256": sha256}


def _next_batch(
    chosen: dict[str, Iterator[Candidate]], have: dict[str, int], count: int
) -> list[tuple[str, Candidate]]:
    """Just as many as are missing, so that no table depends on how far the workers ran ahead."""
    batch: list[tuple[str, Candidate]] = []
    open_tiers = list(chosen)
    while open_tiers and sum(have.values()) < count:
        tier = min(open_tiers, key=have.__getitem__)
        if candidate := next(chosen[tier], None):
            batch.append((tier, candidate))
            have[tier] += 1
        else:
            open_tiers.remove(tier)
    return batch


def _totals(records: list[Record]) -> Record:
    return {
        "count": len(records),
        "tiers": dict(Counter(record["tier"] for record in records)),
        "tags": dict(Counter(tag for record in records for tag in record["tags"]).most_common()),
        "fonts": sorted({record["font"] for record in records}),
        "tables_with_relations": sum(bool(record["relations"]) for record in records),
        "tables_with_alternatives": sum(len(record["answers"]) > 1 for record in records),
        "alternatives": sum(len(record["answers"]) - 1 for record in records),
    }
