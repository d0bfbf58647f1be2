"""Generating a set: real tables are chosen, disguised, drawn and photographed."""

import hashlib
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from filingmill_bench_core.records import Record
from filingmill_builder.base.errors import InputError, ServiceError, SetupError
from filingmill_builder.base.files import json_bytes, write_bytes, write_json
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.base.version import VERSION
from filingmill_builder.inputs import Paths, find_inputs
from filingmill_builder.workers import Failure, Pool
from filingmill_ocr_bench import sets
from filingmill_ocr_bench.synthesis.camera import Camera, open_camera
from filingmill_ocr_bench.synthesis.candidates import Candidate, all_candidates
from filingmill_ocr_bench.synthesis.choosing import in_order
from filingmill_ocr_bench.synthesis.making import Made, make


@dataclass(slots=True)
class Generated:
    """A new set. `failures` names each input that could not be read, with the cause."""

    folder: Path
    wanted: int
    manifest: Record = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    @property
    def count(self) -> int:
        return int(self.manifest["count"])

    def summary(self) -> str:
        manifest = self.manifest
        relations = manifest["relations"]
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in relations.items())
        lines = [
            f"{self.count} tables are in {self.folder}",
            f"{sum(relations.values()):,} relations found and verified, in "
            f"{manifest['tables_with_relations']} tables" + (f": {kinds}" if kinds else ""),
            f"{manifest['alternatives']:,} alternative answers, for "
            f"{manifest['tables_with_alternatives']} tables",
        ]
        if self.count < self.wanted:
            lines.append(
                f"these filings have no more distinct tables: {self.wanted} were asked for"
            )
        return "\n".join(lines)


def generate(
    inputs: Paths,
    folder: Path,
    count: int,
    seed: int,
    model: str | None,
    workers: int | None,
    progress: bool,
) -> Generated:
    if count < 1:
        raise SetupError(f"the count must be 1 or more, not {count}")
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
        chosen = in_order(all_candidates(pool, found, result.failures, progress), count, seed)
        made = _made(pool, chosen, partial(make, seed, model, camera.fonts))
        records, relations = _photograph(made, camera, draft, count, progress)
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
            "relations": dict(relations.most_common()),
            **_totals(records),
        }
        write_json(draft / sets.MANIFEST, result.manifest)
        result.manifest["set_hash"] = sets.open_set(draft).hash
        write_json(draft / sets.MANIFEST, result.manifest)
        folder.mkdir(exist_ok=True)
        for name in ("images", sets.METADATA, sets.MANIFEST):
            shutil.move(draft / name, folder / name)
    return result


def _made(pool: Pool, chosen: Iterator[Candidate], work: partial[Made | None]) -> Iterator[Made]:
    for _, made in pool.map(work, chosen, ordered=True):
        if isinstance(made, Failure):
            raise (ServiceError if made.passing else InputError)(made.cause)
        if made:
            yield made


def _photograph(
    tables: Iterator[Made], camera: Camera, folder: Path, count: int, progress: bool
) -> tuple[list[Record], Counter[str]]:
    records: list[Record] = []
    relations: Counter[str] = Counter()
    with progress_bar(count, "tables", progress) as bar:
        for made in tables:
            picture = camera.shoot(made.drawing)
            if picture is None:
                continue
            name = f"{len(records) + 1:04}"
            file_name = f"images/{name}.png"
            write_bytes(folder / file_name, picture, durable=False)
            sha256 = hashlib.sha256(picture).hexdigest()
            records.append({"id": name, "file_name": file_name, **made.record, "sha256": sha256})
            relations.update(made.relation_kinds)
            bar.update()
            if len(records) == count:
                break
    return records, relations


def _totals(records: list[Record]) -> Record:
    return {
        "count": len(records),
        "tags": dict(Counter(tag for record in records for tag in record["tags"]).most_common()),
        "fonts": sorted({record["font"] for record in records}),
        "tables_with_relations": sum(bool(record["relations"]) for record in records),
        "tables_with_alternatives": sum(len(record["answers"]) > 1 for record in records),
        "alternatives": sum(len(record["answers"]) - 1 for record in records),
    }
