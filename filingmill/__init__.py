"""Corporate filings as layout-faithful, audited MultiMarkdown datasets.

Names load on first use, so that converting one filing never pays for Parquet or an SDK.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from filingmill_builder.base.errors import FilingmillError, InputError, ServiceError, SetupError
from filingmill_builder.base.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from filingmill import fetch, forecast, ocr
    from filingmill._build import build, stats
    from filingmill._cards import card, publish
    from filingmill._convert import convert, convert_all, view
    from filingmill._dedup import dedup, overlap
    from filingmill._retrieval import chunk, measure

__all__ = [
    "FilingmillError",
    "InputError",
    "ServiceError",
    "SetupError",
    "__version__",
    "build",
    "card",
    "chunk",
    "convert",
    "convert_all",
    "dedup",
    "fetch",
    "forecast",
    "measure",
    "ocr",
    "overlap",
    "publish",
    "stats",
    "view",
]

_HOMES = {
    "build": "_build",
    "stats": "_build",
    "card": "_cards",
    "publish": "_cards",
    "convert": "_convert",
    "convert_all": "_convert",
    "view": "_convert",
    "dedup": "_dedup",
    "overlap": "_dedup",
    "chunk": "_retrieval",
    "measure": "_retrieval",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"filingmill.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"filingmill.{name}")
    raise AttributeError(f"module 'filingmill' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
