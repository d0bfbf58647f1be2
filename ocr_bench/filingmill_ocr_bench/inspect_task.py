"""A set as a task of the Inspect harness, with our prompt and our scorer."""

from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState, generate

from filingmill_builder.ocr.stops import stop_of
from filingmill_builder.ocr.vision import PROMPT
from filingmill_ocr_bench.predictions import STOPS
from filingmill_ocr_bench.scoring import score_table
from filingmill_ocr_bench.sets import open_set


@task
def edgar_ocr(set: str, tier: str | None = None) -> Task:
    """The set in the folder `set`, or only one of its tiers."""
    tables = open_set(Path(set))
    samples = []
    for item in tables.items:
        if tier in (None, item.tier):
            tables.image(item)  # It must lie in the set, and be the picture that the set describes.
            picture = ContentImage(image=str((tables.folder / item.file_name).resolve()))
            question = ChatMessageUser(content=[ContentText(text=PROMPT), picture])
            metadata = {"tier": item.tier, "tags": item.tags}
            samples.append(Sample([question], target=item.answers, id=item.id, metadata=metadata))
    return Task(samples, solver=generate(), scorer=facts(), metadata={"set_hash": tables.hash})


@scorer(metrics=[mean(), stderr()])
def facts() -> Scorer:
    """The `score` of filingmill, with the other measures as metadata."""

    async def score(state: TaskState, target: Target) -> Score:
        reply = state.output.completion
        if stop := stop_of(state.output.stop_reason, reply):
            return Score.unscored(explanation=STOPS[stop])
        scored = score_table(target.target, reply)
        return Score(
            value=scored.measures["score"], explanation=scored.fault, metadata=scored.measures
        )

    return score
