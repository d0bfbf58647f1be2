"""Putting a new set in its folder: whole or not at all, and never over a person's work."""

import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from filingmill_bench_core.records import Record
from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import json_bytes, write_bytes, write_json, write_text
from filingmill_builder.base.version import VERSION
from filingmill_forecast_bench import sets
from filingmill_forecast_bench.generate.instances import Made
from filingmill_forecast_bench.review import review_text


def refuse_occupied(folder: Path) -> None:
    """A set may replace another, unless someone has reviewed that one."""
    if not any(path.name[0] != "." for path in folder.glob("*")):
        return
    if not (folder / sets.MANIFEST).exists():
        raise SetupError(f"{folder}: is not empty and holds no set: name another folder")
    old = sets.open_set(folder)
    if old.standing != list(old.generated.values()):
        raise SetupError(f"{folder}: holds a set with an edited {sets.REVIEW}: name another folder")


def write_set(staged: Path, folder: Path, made: list[Made], settings: Record) -> None:
    """Add the set's files to the instances in `staged`, and move them all to `folder`."""
    instances = [each.instance for each in made if each.instance]
    targets = [target for each in made for target in each.targets]
    rejected = [record for each in made for record in each.rejected]
    _write_lines(staged / sets.TARGETS, (target.record() for target in targets))
    _write_lines(staged / sets.ANSWERS, (record for each in made for record in each.answers))
    _write_lines(staged / sets.REJECTED, rejected)
    write_text(staged / sets.REVIEW, review_text({each.id: each.question for each in targets}))
    counts = {
        "instances": len(instances),
        "companies": len({instance.cik for instance in instances}),
        "targets": len(targets),
        "rejected": dict(sorted(Counter(record["reason"] for record in rejected).items())),
    }
    manifest = {
        "kind": sets.KIND,
        "format_version": sets.FORMAT_VERSION,
        "generator": VERSION,
        "settings": settings,
        "counts": counts,
        "instances": [instance.record() for instance in instances],
    }
    write_json(staged / sets.MANIFEST, manifest)
    sets.open_set(staged).write_questions()
    # Without its manifest, a half-replaced set cannot be opened.
    (folder / sets.MANIFEST).unlink(missing_ok=True)
    shutil.rmtree(folder / sets.INSTANCES, ignore_errors=True)
    for path in sorted(staged.iterdir(), key=lambda path: path.name == sets.MANIFEST):
        path.replace(folder / path.name)


def _write_lines(path: Path, records: Iterable[Record]) -> None:
    write_bytes(path, b"".join(map(json_bytes, records)))
