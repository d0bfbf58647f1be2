"""Fixed-width text, kept to the column, without EDGAR's `<TABLE>`, `<S>`, `<C>` and `<PAGE>`."""

import re

from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import decode
from filingmill_builder.model.blocks import Block, Fixed
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.model.reading import Options, Reading

# `<F1>` stays: it is a footnote's mark. `<R>` opens and closes a revised passage.
_TAG = re.compile(r"<PAGE>(?: *(\d{1,4})(?= *$))?|</?(?:TABLE|CAPTION|S|C|FN|PAGE|R)>", re.I)
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f\x85\u2028\u2029]")


def open_source(body: Body, options: Options) -> TextSource:
    return TextSource(decode(body.read()))


class TextSource:
    def __init__(self, text: str) -> None:
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        # A form feed before a line takes no column.
        self.text = _CONTROL.sub(" ", text.replace("\n\f", "\n")).expandtabs()

    def read(self) -> Reading:
        omissions: list[Omission] = []

        def blank(tag: re.Match[str]) -> str:
            if tag[1]:
                omissions.append(Omission(Reason.FURNITURE, tag[1]))
            return " " * len(tag[0])

        lines = [""]
        for line in self.text.split("\n"):
            shown = (_TAG.sub(blank, line) if "<" in line else line).rstrip()
            # One blank line stands for many, and a line that had only tags for none.
            if shown or (lines[-1] and not _is_within_table(line)):
                lines.append(shown)
        text = "\n".join(lines).strip("\n")
        blocks: list[Block] = [Fixed(text)] if text else []
        return Reading(blocks, omissions, laid_out=True)


def _is_within_table(line: str) -> bool:
    return "<" in line and "<PAGE>" not in line.upper()
