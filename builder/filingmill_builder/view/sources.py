"""A document as it was filed, in a form that runs nothing and fetches nothing."""

import base64
import re
import struct
import zlib
from collections.abc import Mapping
from html import escape

from selectolax.lexbor import LexborHTMLParser

from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import InputError
from filingmill_builder.convert.document import Written
from filingmill_builder.convert.formats import Source
from filingmill_builder.layout import lay_out_plainly
from filingmill_builder.model.reading import Options
from filingmill_builder.parse.submission.transport import uudecode
from filingmill_builder.sniff import document_format
from filingmill_builder.view.losses import Losses
from filingmill_builder.view.rendering import blocks_html

# The frame's sandbox and the page's policy stop these too, but for a link's early connection.
_ACTIVE = "script,link,meta,base,iframe,frame,object,embed,applet,template,audio,video,source"
_ADDRESSES = ("href", "xlink:href", "src", "srcset", "background", "action", "formaction", "ping")
_DOCTYPE = re.compile(r"<!doctype[^<>]*>", re.I)
_MOST_PAGES = 300
_PAGE_PIXELS = 1200


def source_html(written: Written, pictures: Mapping[str, Body]) -> tuple[str, str]:
    """What the left side is called, and what it holds."""
    losses = Losses(written.markdown, written.audit)
    kind = written.source_format
    if kind == "pdf":
        return "Source", _pdf_pages(written.body)
    if kind in ("text", "xml"):
        return "Source", preformatted(decode(written.body.read()), losses, kind == "xml")
    if kind == "html" or (kind == "dart" and document_format(written.body) == "html"):
        return "Source", _frame(decode(written.body.read()), losses, pictures)
    blocks = lay_out_plainly(list(Source(written.body, kind, Options()).read().blocks))
    tree = LexborHTMLParser(blocks_html(blocks))
    losses.mark_page(tree)
    content = tree.body.inner_html if tree.body else ""
    return "Source, as read with no layout (a browser cannot draw this format)", content or ""


def preformatted(text: str, losses: Losses, xml: bool = False) -> str:
    return f'<pre class="{"wrapped" if xml else ""}">\n{losses.mark_text(text, xml)}</pre>'


def _frame(html: str, losses: Losses, pictures: Mapping[str, Body]) -> str:
    tree = LexborHTMLParser(html)
    for node in reversed(tree.css(_ACTIVE)):
        node.decompose()
    unused = dict(pictures)  # a logo on every page is drawn once
    for node in tree.css(",".join(f"[{name}]".replace(":", r"\:") for name in _ADDRESSES)):
        source = node.attrs.get("src") or ""
        for name in _ADDRESSES:
            if name in node.attrs:
                del node.attrs[name]
        if node.tag == "img" and source in unused:
            node.attrs["src"] = _filed_picture(unused.pop(source))
        elif node.tag == "img" and source.startswith("data:image/"):
            node.attrs["src"] = source
    losses.mark_page(tree)
    doctype = _DOCTYPE.search(html, 0, 2000)  # it decides the browser's mode, so it stays as filed
    page = escape((doctype[0] if doctype else "") + ((tree.root and tree.root.html) or ""))
    return f'<iframe title="Source" sandbox="allow-same-origin" srcdoc="{page}"></iframe>'


def _filed_picture(body: Body) -> str:
    try:
        return _data_url(uudecode(body).read())
    except InputError:
        return "data:,"


def _data_url(picture: bytes) -> str:
    """Browsers tell a picture's kind from its bytes."""
    return f"data:image/png;base64,{base64.b64encode(picture).decode('ascii')}"


def _pdf_pages(body: Body) -> str:
    import pypdfium2

    images = []
    with pypdfium2.PdfDocument(body.read()) as pdf:
        for number in range(min(len(pdf), _MOST_PAGES)):
            try:
                page = pdf[number]
                bitmap = page.render(scale=_PAGE_PIXELS / max(page.get_size()), grayscale=True)
            except pypdfium2.PdfiumError, ValueError, ZeroDivisionError:
                images.append(f"<p>Page {number + 1} cannot be drawn.</p>")
                continue
            png = _grey_png(bytes(bitmap.buffer), bitmap.width, bitmap.stride)
            images.append(f'<img class="page" alt="Page {number + 1}" src="{_data_url(png)}">')
            page.close()
        if len(pdf) > _MOST_PAGES:
            images.append(f"<p>The other {len(pdf) - _MOST_PAGES:,} pages are not drawn.</p>")
    return "".join(images)


def _grey_png(pixels: bytes, width: int, stride: int) -> bytes:
    """The base install has no imaging library."""
    rows = [b"\0" + pixels[start : start + width] for start in range(0, len(pixels), stride)]
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, len(rows), 8, 0, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(rows), 3),
        b"IEND",
    ]
    framed = [struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
