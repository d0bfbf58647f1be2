"""Running an engine over a set. Its replies are kept whole, and scored later."""

from pathlib import Path

from filingmill_bench_core.records import Record, digest
from filingmill_bench_core.runs import Identity, Outcome, Sampling, execute
from filingmill_builder.base.errors import InputError
from filingmill_builder.ocr import open_engine
from filingmill_ocr_bench.sets import KIND, open_set


def run_set(
    set_folder: Path,
    spec: str,
    folder: Path,
    sampling: Sampling,
    repeats: int,
    limit: int | None,
    workers: int | None,
    progress: bool,
) -> Outcome:
    tables = open_set(set_folder)
    engine = open_engine(spec, sampling.temperature, sampling.max_tokens)
    items = {item.id: item for item in tables.items}

    def read(id: str, repeat: int) -> Record:
        try:
            reply = engine.read(tables.image(items[id]))
        except InputError as refusal:
            return {"id": id, "output": None, "refusal": str(refusal)}
        return {
            "id": id,
            "output": "\n\n".join(reply.pages),
            "seconds": round(reply.seconds, 4),
            "input_tokens": reply.input_tokens,
            "output_tokens": reply.output_tokens,
            "finish_reason": reply.stop,
            "raw": reply.raw,
        }

    prompt_hash = engine.prompt and digest(engine.prompt)
    identity = Identity(KIND, engine.name, tables.hash, prompt_hash, sampling.given())
    return execute(
        folder,
        identity,
        set_folder,
        list(items),
        read,
        workers=engine.concurrency if workers is None else workers,
        repeats=repeats,
        limit=limit,
        unit="tables",
        progress=progress,
    )
