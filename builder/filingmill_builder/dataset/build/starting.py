"""The way into a build, which starts the workers first, so that they load while Arrow does."""

from collections.abc import Callable

from filingmill_builder.dataset.build.request import Request
from filingmill_builder.dataset.build.rows import load_converter
from filingmill_builder.dataset.build.summary import Summary
from filingmill_builder.workers import Pool


def build_dataset(request: Request, write_card: Callable[[str], object]) -> Summary:
    with Pool(request.workers, request.limits) as pool:
        if request.inputs and request.scheduler is None:
            pool.warm_up(load_converter, request.recipe)
        from filingmill_builder.dataset.build.run import run_build

        return run_build(request, pool, write_card)
