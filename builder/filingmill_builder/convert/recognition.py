"""Sends pages to an OCR engine: in batches, a few at a time, within a budget, each only once."""

import hashlib
import json
import os
from functools import cache, partial
from pathlib import Path
lazy from concurrent.futures import Future, ThreadPoolExecutor

from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.base.files import write_json
from filingmill_builder.model.blocks import block_text
from filingmill_builder.model.reading import Options
from filingmill_builder.parse.pdf import isolation
from filingmill_builder.parse.pdf.page import Pdf, Recognised
lazy from filingmill_builder.ocr import PDF, PNG, STOP_CAUSES, Engine, open_engine
lazy from filingmill_builder.ocr.page import page_blocks
lazy from filingmill_builder.ocr.stops import stop_of

CACHE_VERSION = 1

_MOST_REQUEST_BYTES = 30_000_000
_PAGES_A_TASK = 5
_ADVICE = "name an engine with --ocr, such as tesseract or mistral"


class _Cache:
    """The text of each page that an engine has read, under a hash of the engine and the picture."""

    def __init__(self, folder: str | None, engine: Engine) -> None:
        home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
        self._folder = Path(folder or Path(home or Path.home() / ".cache", "filingmill", "ocr"))
        self._engine = f"{engine.name}\n{engine.prompt}\n".encode()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"cannot keep OCR pages in {self._folder}: {error.strerror}") from None

    def _path(self, digest: str) -> Path:
        key = hashlib.sha256(self._engine + digest.encode()).hexdigest()
        return self._folder / key[:2] / f"{key}.json"

    def get(self, digest: str) -> str | None:
        try:
            entry = json.loads(self._path(digest).read_bytes())
        except FileNotFoundError, ValueError:
            return None
        if entry["format_version"] > CACHE_VERSION:
            raise SetupError(f"the OCR cache in {self._folder} needs a newer filingmill")
        # Version 0.1 also kept pages that were cut off or refused.
        text = str(entry["text"])
        return None if entry.get("cut_short") or stop_of(None, text) else text

    def put(self, digest: str, text: str) -> None:
        entry = {"format_version": CACHE_VERSION, "text": text, "cut_short": False}
        write_json(self._path(digest), entry)


def parse_pdf(body: Body, options: Options) -> Pdf:
    """A PDF's text layer, and the named engine's reading of the pages that have none."""
    with isolation.sendable(body) as file:
        pdf = isolation.scan_file(file)
        if not options.ocr:
            return pdf._replace(gaps={i: f"{lacks}: {_ADVICE}" for i, lacks in pdf.gaps.items()})
        wanted = list(range(len(pdf.pages)) if options.ocr_all else pdf.gaps)
        texts, trouble = _recognise(file, wanted, options)
    gaps = {
        index: f"{pdf.gaps.get(index, 'was to be read by OCR')}, and {cause}"
        for index, cause in trouble.items()
        if index in pdf.gaps or index in texts
    }
    recognised = {
        index: Recognised("\n".join(map(block_text, page_blocks(text))), partial(page_blocks, text))
        for index, text in texts.items()
    }
    return pdf._replace(gaps=gaps, recognised=recognised)


def _recognise(
    body: Body, wanted: list[int], options: Options
) -> tuple[dict[int, str], dict[int, str]]:
    """The text of the `wanted` pages, and why any has none. Blank pages have neither."""
    if not wanted:
        return {}, {}
    engine = _engine(options.ocr)
    store = _Cache(options.ocr_cache, engine)
    tasks = [(body, wanted[at : at + _PAGES_A_TASK]) for at in range(0, len(wanted), _PAGES_A_TASK)]
    found = [digest for part in isolation.run("rendering", "digests", tasks) for digest in part]
    digests = {index: digest for index, digest in zip(wanted, found, strict=True) if digest != ""}
    fresh: dict[str, int] = {}
    for index, digest in digests.items():
        if digest and store.get(digest) is None:
            fresh.setdefault(digest, index)
    due = list(fresh.values())[: options.ocr_budget]
    refusals = _Sender(body, engine, store, digests).send(due)
    texts, trouble = {}, {}
    over_budget = f"is past the OCR budget of {options.ocr_budget} pages: raise --ocr-budget"
    for index, digest in digests.items():
        if digest is None:
            trouble[index] = "cannot be drawn"
        elif (text := store.get(digest)) is None:
            trouble[index] = refusals.get(fresh[digest], over_budget)
        elif not text.strip():
            trouble[index] = f"{engine.name} found no text on it"
        else:
            texts[index] = text
    return texts, trouble


@cache
def _engine(spec: str) -> Engine:
    return open_engine(spec)


class _Sender:
    def __init__(
        self, body: Body, engine: Engine, store: _Cache, digests: dict[int, str | None]
    ) -> None:
        self._body = body
        self._engine = engine
        self._store = store
        self._digests = digests
        self._refusals: dict[int, str] = {}

    def send(self, indexes: list[int]) -> dict[int, str]:
        """Have the pages read into the cache, and say why the engine refused any."""
        size = self._engine.pdf_pages or 1
        threads = ThreadPoolExecutor(self._engine.concurrency)
        running: list[Future[None]] = []
        try:
            for start in range(0, len(indexes), size):
                running.append(threads.submit(self._read, indexes[start : start + size]))
            for future in running:
                future.result()
        except Exception:
            # What is in flight has been paid for, so it may finish and be kept.
            threads.shutdown(cancel_futures=True)
            raise
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        return self._refusals

    def _read(self, batch: list[int]) -> None:
        function, media_type = ("excerpt", PDF) if self._engine.pdf_pages else ("picture", PNG)
        try:
            data = isolation.run("rendering", function, [(self._body, batch)])[0]
            if len(data) > _MOST_REQUEST_BYTES and len(batch) > 1:
                raise InputError("is too large for one request")
            reply = self._engine.read(data, media_type)
            if len(reply.pages) != len(batch):
                raise InputError(f"came back as {len(reply.pages)} pages")
        except InputError as error:
            if len(batch) == 1:
                self._refusals[batch[0]] = f"{self._engine.name} could not read it ({error})"
            else:
                self._read(batch[: len(batch) // 2])
                self._read(batch[len(batch) // 2 :])
            return
        for index, text in zip(batch, reply.pages, strict=True):
            if reply.stop:
                self._refusals[index] = f"{self._engine.name} {STOP_CAUSES[reply.stop]}"
            else:
                self._store.put(str(self._digests[index]), text)
