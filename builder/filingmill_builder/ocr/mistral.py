"""Mistral OCR, through its SDK."""

import os
import re

import httpx2
from mistralai.client import Mistral, errors, models
from mistralai.client.utils import BackoffStrategy, RetryConfig

from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_builder.ocr import PDF, PNG, Reply
from filingmill_builder.ocr.service import TimedClient, address, data_url, failure

# The alias `-latest` names a later model.
_OCR_3 = "mistral-ocr-2512"
_LINK = re.compile(r"\[[^\[\]]*\]\(([^()]*)\)")
RETRY_MILLISECONDS = 60_000


class MistralEngine:
    prompt = ""
    pdf_pages = 10
    concurrency = 4

    def __init__(self, model: str = "") -> None:
        self._model = model or _OCR_3
        self.name = f"mistral:{self._model}"
        self._key = os.environ.get("MISTRAL_API_KEY", "").strip()
        if not self._key:
            raise SetupError("the mistral engine needs a key: set MISTRAL_API_KEY")
        self._http = TimedClient()
        backoff = BackoffStrategy(500, 16_000, 2.0, RETRY_MILLISECONDS, jitter_ms=250)
        self._client = Mistral(
            api_key=self._key,
            server_url=address("MISTRAL_BASE_URL"),
            client=self._http,
            retry_config=RetryConfig("backoff", backoff, retry_connection_errors=True),
        )
        self._ocr = self._client.ocr  # Loaded on first use, which is not safe among threads.

    def read(self, data: bytes, media_type: str = PNG) -> Reply:
        url = data_url(data, media_type)
        document = (
            models.DocumentURLChunk(document_url=url)
            if media_type == PDF
            else models.ImageURLChunk(image_url=url)
        )
        try:
            response = self._ocr.process(
                model=self._model, document=document, table_format="html", include_blocks=False
            )
        except errors.MistralError as error:
            raise failure(self.name, error.status_code, error.body, self._key) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, errors.NoResponseError) as error:
            raise ServiceError(f"{self.name} cannot be reached: {error}") from None
        seconds = self._http.seconds()
        pages = sorted(response.pages, key=lambda page: page.index)
        if not pages or [page.index for page in pages] != list(range(len(pages))):
            raise ServiceError(f"{self.name} left pages out of its reply")
        raw = response.model_dump(mode="json", by_alias=True)
        return Reply([_with_tables(page) for page in pages], raw, seconds)


def _with_tables(page: models.OCRPageObject) -> str:
    """The page with each table in place of its link. A table with no link goes at the end."""
    tables = {table.id: f"\n\n{table.content}\n\n" for table in page.tables or []}
    text = _LINK.sub(lambda link: tables.pop(link[1], link[0]), page.markdown)
    return (text + "".join(tables.values())).strip()
