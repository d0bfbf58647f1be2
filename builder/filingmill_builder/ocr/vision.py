"""Any vision model on an OpenAI-compatible server, as an OCR engine."""

from filingmill_builder.ocr import PNG, Reply
from filingmill_builder.ocr.chat import Chat
from filingmill_builder.ocr.service import data_url

PROMPT = """\
Transcribe this image exactly, in reading order, and add nothing of your own.
Write headings, paragraphs and lists as Markdown.
Write each table as an HTML <table>, with one <td> for each cell that you see, colspan and rowspan
for merged cells, and the header rows in <thead>.
Keep every number as printed, with its currency sign, separators, brackets and percent sign.
In a table, mark bold with <b>, italic with <i>, underlined text with <u>, superscripts with <sup>,
subscripts with <sub>, and each level of indent with one &emsp;.
"""


class VisionEngine:
    prompt = PROMPT
    pdf_pages = 0
    concurrency = 4

    def __init__(self, model: str, temperature: float | None, max_tokens: int | None) -> None:
        self._chat = Chat(model, temperature, max_tokens)
        self.name = self._chat.name

    def read(self, data: bytes, media_type: str = PNG) -> Reply:
        return self._chat.ask(
            [
                {"type": "text", "text": self.prompt},
                {"type": "image_url", "image_url": {"url": data_url(data, media_type)}},
            ]
        )
