"""Tesseract, on this machine. Its word boxes are arranged just as the text of a PDF is."""

import os
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from filingmill_builder.base.errors import InputError, ServiceError, SetupError
from filingmill_builder.base.strokes import join_strokes
from filingmill_builder.geometry import Box
from filingmill_builder.geometry.sheets import Sheet, arrange_sheets
from filingmill_builder.layout.tables.shaping import shape_table
from filingmill_builder.model.blocks import Block, Run, Table
from filingmill_builder.ocr import PNG, Reply
from filingmill_builder.ocr.picture import Picture, Stroke, prepare
from filingmill_builder.workers import core_count
from filingmill_builder.writers.markdown import write

_TIMEOUT_SECONDS = 300
_POINTS = 10.0
_SURE_OF_ENGLISH = 70


@dataclass(frozen=True, slots=True)
class _Word:
    """Lengths are in pixels, and `size` is the height of the word's line."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    confidence: float


class TesseractEngine:
    """With no `languages` it reads English, or Korean where that is installed and fits better."""

    prompt = ""
    pdf_pages = 0

    def __init__(self, languages: str = "") -> None:
        program = shutil.which("tesseract")
        if program is None:
            raise SetupError("tesseract is not on the PATH: run apt install tesseract-ocr")
        self._program = program
        installed = self._run("--list-langs").splitlines()[1:]
        for language in (languages or "eng").split("+"):
            if language not in installed:
                raise SetupError(
                    f"tesseract lacks {language!r}: run apt install tesseract-ocr-{language}"
                )
        self._languages = languages or "eng"
        self._second_try = "kor+eng" if not languages and "kor" in installed else ""
        self.name = f"tesseract:{languages}" if languages else "tesseract"
        self.concurrency = core_count()

    def read(self, data: bytes, media_type: str = PNG) -> Reply:
        start = time.perf_counter()
        picture = prepare(data)
        words = self._words(picture, self._languages)
        if self._second_try and words and _confidence(words) < _SURE_OF_ENGLISH:
            words = max(words, self._words(picture, self._second_try), key=_confidence)
        page = write(_arranged(words, picture)) if words else ""
        raw = [[word.text, word.left, word.right, word.baseline, word.confidence] for word in words]
        return Reply([page], raw, time.perf_counter() - start)

    def _words(self, picture: Picture, languages: str) -> list[_Word]:
        # Mode 6 reads straight across. The others cut a table into columns and drop figures.
        options = ["-l", languages, "--psm", "6", "-c", "tessedit_do_invert=0"]
        options += ["-c", "tessedit_create_hocr=1"]
        hocr = self._run("stdin", "stdout", *options, data=picture.text)
        words = map(_word, LexborHTMLParser(hocr).css(".ocrx_word"))
        return [word for word in words if word.text]

    def _run(self, *arguments: str, data: bytes = b"") -> str:
        try:
            done = subprocess.run(
                [self._program, *arguments],
                input=data,
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
                # Several pictures at once use the cores far better than its own threads do.
                env={**os.environ, "OMP_THREAD_LIMIT": "1"},
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"took tesseract more than {_TIMEOUT_SECONDS} seconds") from None
        if done.returncode < 0:
            raise ServiceError(f"tesseract was stopped by signal {-done.returncode}")
        if done.returncode:
            said = " ".join(done.stderr.decode("utf-8", "replace").split())[-200:]
            raise InputError(f"made tesseract fail: {said}")
        return done.stdout.decode("utf-8", "replace")


def _word(node: LexborNode) -> _Word:
    word, line = _properties(node), _properties(node.parent or node)
    left, top, right, bottom = word["bbox"]
    slope, lift = line.get("baseline", (0.0, 0.0))
    baseline = line["bbox"][3] + lift + slope * (left - line["bbox"][0])
    size = line.get("x_size", [bottom - top])[0]
    return _Word(node.text().strip(), left, right, round(baseline, 1), size, word["x_wconf"][0])


def _properties(node: LexborNode) -> dict[str, list[float]]:
    """An hOCR title, such as `bbox 1 2 3 4; x_wconf 96`."""
    fields = (field.split() for field in (node.attributes["title"] or "").split(";"))
    return {name: [float(value) for value in values] for name, *values in fields}


def _confidence(words: list[_Word]) -> float:
    return statistics.fmean([word.confidence for word in words] or [0.0])


def _arranged(words: list[_Word], picture: Picture) -> list[Block]:
    usual = statistics.median(word.size for word in words) or 1.0
    scale = _POINTS / usual

    def box(word: _Word) -> Box:
        # Line heights are guessed from few letters, so only a large difference is believed.
        size = word.size * scale if word.size > 1.4 * usual else _POINTS
        top = word.baseline * scale - 0.8 * size
        return Box(
            [Run(word.text + " ")], word.left * scale, top, word.right * scale, top + size, size
        )

    def rules(strokes: list[Stroke]) -> list[Stroke]:
        scaled = [(at * scale, start * scale, end * scale) for at, start, end in strokes]
        return join_strokes(scaled)

    lines = rules(picture.levels), rules(picture.uprights)
    sheet = Sheet(picture.height * scale, [box(word) for word in words], *lines)
    return [
        shaped
        for block in arrange_sheets([sheet])[0]
        for shaped in (shape_table(block) if isinstance(block, Table) else [block])
    ]
