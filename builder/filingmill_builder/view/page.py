"""The page itself: the audit's figures, and a pair of panes for each document."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from typing import NamedTuple

from filingmill_builder.convert.batch import outcome_of
from filingmill_builder.convert.filing import FilingDraft
from filingmill_builder.convert.result import Filing
from filingmill_builder.model.audit import Audit
from filingmill_builder.view.losses import Losses
from filingmill_builder.view.rendering import markdown_html
from filingmill_builder.view.sources import preformatted, source_html

_OMISSIONS_SHOWN = 200


class _Pair(NamedTuple):
    title: str
    caption: str
    source: str
    markdown: str
    is_sound: bool


def page_html(name: str, filing: FilingDraft, conversion: Filing) -> str:
    style, script = (
        files(__package__).joinpath(file).read_text("utf-8") for file in ("page.css", "page.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    pairs = list(_pairs(filing, conversion))
    first = 1 if filing.header_source and len(pairs) > 1 else 0
    choices = "".join(
        f"<option{' selected' * (index == first)}>{'⚠ ' * (not pair.is_sound)}{escape(pair.title)}"
        for index, pair in enumerate(pairs)
    )
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<title>{escape(name)}</title><link rel="icon" href="data:,"><style>{style}</style></head>
<body><header><h1>{escape(name)}</h1>{_figures(conversion)}
<nav><select id="document" aria-label="Document">{choices}</select>
<label><input type="checkbox" id="together" checked> Scroll together</label>
<label><input type="checkbox" id="raw"> Show Markdown</label></nav></header>
{"".join(map(_section, pairs))}
<script>{script}</script></body></html>
"""


def _pairs(filing: FilingDraft, conversion: Filing) -> Iterator[_Pair]:
    markdown, spans = conversion.markdown, conversion.documents
    if filing.header_source:
        header = markdown[: spans[0].start if spans else None]
        source = preformatted(filing.header_source, Losses(header, Audit()))
        yield _Pair("Header", "Source", source, header, True)
    for piece, span in zip(filing.pieces, spans, strict=True):
        title = " ".join(filter(None, [span.type, span.file_name])) or "Document"
        caption, source, is_sound = "Source", "<p>This file could not be read.</p>", False
        if written := piece.written:
            caption, source = source_html(written, filing.pictures)
            is_sound = written.audit.passed and not written.reading.unread and not piece.causes
        yield _Pair(title, caption, source, markdown[span.start : span.end], is_sound)


def _section(pair: _Pair) -> str:
    return (
        f"<section><h2>{pair.caption}</h2><h2>Filing</h2>"
        f'<div class="source">{pair.source}</div>'
        f'<div class="result"><div class="drawn">{markdown_html(pair.markdown)}</div>'
        f'<pre class="raw wrapped">\n{escape(pair.markdown)}</pre></div></section>'
    )


def _figures(conversion: Filing) -> str:
    audit = conversion.audit
    status = outcome_of("", conversion).status
    verdict = "audit passed" if status == "converted" else status
    figures = [
        f'<b class="{"good" if status == "converted" else "bad"}">{verdict}</b>',
        f"words kept: {audit.words_kept:,} of {audit.words:,}",
        f"cells kept: {audit.cells_kept:,} of {audit.cells:,}",
    ]
    if audit.plain:
        figures.append(f"documents written plainly: {audit.plain:,}")
    if audit.ocr_pages:
        figures.append(f"pages read by OCR, which nothing audits: {audit.ocr_pages:,}")
    left_out = Counter(f"{each.reason}: {each.text[:200]}" for each in audit.omissions)
    omissions = [f"{text} (×{n:,})" if n > 1 else text for text, n in left_out.items()]
    return (
        f'<p id="figures">{" · ".join(figures)}</p>'
        + _listed("missing", "Missing", list(audit.missing), "open")
        + _listed("unread", "Not read", list(conversion.unread), "open")
        + _listed("omitted", "Left out on purpose", omissions, "")
    )


def _listed(name: str, title: str, lines: list[str], state: str) -> str:
    if not lines:
        return ""
    items = [f"<li>{escape(line)}</li>" for line in lines[:_OMISSIONS_SHOWN]]
    if len(lines) > len(items):
        items.append(f"<li>and {len(lines) - len(items):,} more</li>")
    summary = f"<summary>{title} ({len(lines):,})</summary>"
    return f'<details id="{name}" {state}>{summary}<ul>{"".join(items)}</ul></details>'
