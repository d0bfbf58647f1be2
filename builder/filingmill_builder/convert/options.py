"""The settings of a conversion, checked before any work starts."""

import os
from typing import get_args

from filingmill_builder.base.errors import SetupError
from filingmill_builder.model.reading import Dialect, Options


def checked_options(
    dialect: Dialect = "mmd",
    ocr: str | None = None,
    ocr_all: bool = False,
    ocr_budget: int | None = None,
    ocr_cache: str | os.PathLike[str] | None = None,
) -> Options:
    if dialect not in get_args(Dialect):
        raise SetupError(f"the dialect is mmd or gfm, not {dialect!r}")
    if ocr_budget is not None and ocr_budget < 0:
        raise SetupError(f"the OCR budget is a number of pages, not {ocr_budget}")
    if ocr is not None:
        from filingmill_builder.ocr import open_engine

        open_engine(ocr)  # a wrong name, or a missing key or program, stops the job here
    elif ocr_all or ocr_budget is not None or ocr_cache is not None:
        raise SetupError("the OCR settings need an engine: add --ocr ENGINE")
    cache = None if ocr_cache is None else os.path.abspath(ocr_cache)
    return Options(dialect, ocr, ocr_all, ocr_budget, cache)
