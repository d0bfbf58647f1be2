"""OCR engines behind one interface, for PDF pages and for the EDGAR-OCR benchmark."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

from filingmill_builder.base.errors import SetupError, require

PDF = "application/pdf"
PNG = "image/png"

type Stop = Literal["cut_off", "refused", "filtered"]
"""Why a model gave no whole answer: its token limit, its own refusal, or its service's filter."""

STOP_CAUSES = frozendict(
    cut_off="was cut off at its token limit",
    refused="refused to read it",
    filtered="was stopped by a content filter",
)


@dataclass(frozen=True, slots=True)
class Reply:
    """What an engine read. Each page is Markdown with HTML tables, for `page.page_blocks`.

    `raw` is the service's own JSON, and `seconds` the time of the attempt that succeeded.
    With a `stop`, the page has not been read, whatever text came with it.
    """

    pages: list[str]
    raw: Any
    seconds: float
    input_tokens: int | None = None
    output_tokens: int | None = None
    stop: Stop | None = None


class Engine(Protocol):
    """A reader of pictures, which several threads may call at once.

    `name` and `prompt` together identify its replies. `pdf_pages` is how many pages of a PDF it
    takes in one call, or 0 if it takes only pictures. `concurrency` is how many calls suit it.
    """

    name: str
    prompt: str
    pdf_pages: int
    concurrency: int

    def read(self, data: bytes, media_type: str = PNG) -> Reply:
        """Read a picture, or each page of a PDF.

        Raises ServiceError for an outage that outlasts the retries, SetupError for a wrong key or
        model, and InputError for a picture that the engine cannot take.
        """


def open_engine(
    spec: str, temperature: float | None = None, max_tokens: int | None = None
) -> Engine:
    """The engine named `mistral[:MODEL]`, `openai:MODEL` or `tesseract[:LANGUAGES]`."""
    kind, _, detail = spec.partition(":")
    if kind in ("mistral", "tesseract") and (temperature, max_tokens) != (None, None):
        raise SetupError(f"{kind} takes no temperature or token limit: only openai:MODEL does")
    if kind == "mistral":
        require("ocr", "mistralai", "markdown_it")
        from filingmill_builder.ocr.mistral import MistralEngine

        return MistralEngine(detail)
    if kind == "openai" and detail:
        require("ocr", "openai", "markdown_it")
        from filingmill_builder.ocr.vision import VisionEngine

        return VisionEngine(detail, temperature, max_tokens)
    if kind == "tesseract":
        require("ocr", "numpy", "PIL", "markdown_it")
        from filingmill_builder.ocr.tesseract import TesseractEngine

        return TesseractEngine(detail)
    raise SetupError(f"no OCR engine is called {spec!r}: use mistral, openai:MODEL or tesseract")
