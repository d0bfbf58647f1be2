"""A document as it was filed, in a form that runs nothing and fetches nothing."""

import base64
import re
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

lazy import pypdfium2
lazy from selectolax.lexbor import LexborHTMLParser

from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import InputError
from filingmill_builder.convert.document import Written
from filingmill_builder.convert.formats import Source
from filingmill_builder.model.blocks import block_text
from filingmill_builder.model.reading import Options
from filingmill_builder.parse.submission.transport import uudecode
from filingmill_builder.sniff import document_format
from filingmill_builder.view.drawing import plain_html
from filingmill_builder.view.places import Side, Stretch, stretches
lazy from filingmill_builder.layout import lay_out_plainly
lazy from filingmill_builder.parse.dart import decode_dart
lazy from filingmill_builder.parse.html import Tree
lazy from filingmill_builder.parse.pdf import isolation
lazy from filingmill_builder.parse.pdf.opening import loaded, opened
lazy from filingmill_builder.readers.text import parse_text
lazy from filingmill_builder.workers import Failure, Pool

# The frame's sandbox and the page's policy stop these too, but for a link's early connection.
_ACTIVE = "script,link,meta,base,iframe,frame,embed,template,source"
_HAVE_FALLBACK = "object,applet,audio,video"
_ADDRESSES = ("href", "xlink:href", "src", "srcset", "background", "action", "formaction", "ping")
_NEVER_SHOWN = r"title,noscript,noembed,noframes,ix\:resources"
_TAKE_NO_MARKUP = ("textarea", "xmp", "plaintext", "option")
_EMPTY_RAW_TAG = re.compile(r"<(?:title|script|style|iframe)\b[^<>]*/>", re.I)
_DOCTYPE = re.compile(r"<!doctype[^<>]*>", re.I)
_MARK_STYLE = "background:#ffb3b3!important;color:#000!important;outline:1px solid #c00"

_XML_INSIDE = r"""(?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+"""
_XML_TEXT = r"(?:[^<]++|<!\[CDATA\[.*?(?:\]\]>|\Z))"
_XML_PIECE = re.compile(
    rf"(?P<leaf><[^!?/]{_XML_INSIDE}(?<!/)>{_XML_TEXT}*+</[^<>]*>)|(?P<end></[^<>]*>)"
    rf"|(?P<start><[^!?/]{_XML_INSIDE}(?<!/)>)|<!--.*?(?:-->|\Z)|{_XML_TEXT}++|<[^<>]*>?",
    re.S,
)
_DEEPEST_INDENT = 30

_MOST_PAGES = 1000
_PAGES_A_TASK = 8
_PAGE_PIXELS = 1200


class Shown(NamedTuple):
    """The left side's HTML, which may be a whole document that needs a frame."""

    html: str
    caption: str = "Source"
    is_framed: bool = False


def header_source(text: str, side: Side) -> Shown:
    return Shown(_preformatted(text.split("\n"), side, has_origins=False))


def source_of(written: Written | None, pictures: Mapping[str, Body], side: Side) -> Shown:
    if written is None:
        return Shown("<p>This file could not be read.</p>")
    kind, body = written.source_format, written.body
    if kind == "pdf":
        return Shown(_pdf_pages(body, side))
    if kind == "xml":
        lines = list(_indented(decode(body.read())))
        return Shown(_preformatted(lines, side, False, "wrapped"), "Source, indented")
    if kind == "text":
        lines = parse_text(body, Options()).split("\n")
        return Shown(_preformatted(lines, side, any(block.origin_end for block in side.blocks)))
    source = Source(body, kind, Options())
    if kind == "html":
        return _frame(decode(body.read()), source.tree, pictures, side)
    if kind == "dart" and isinstance(source.tree.main, Tree) and document_format(body) == "html":
        return _frame(decode_dart(body.read()), source.tree.main, pictures, side)
    return _as_read(source, side)


def _preformatted(lines: list[str], side: Side, has_origins: bool, style: str = "") -> str:
    html = [escape(line, False) for line in lines]
    for number, parts in stretches(side, lines if has_origins else (), lines).items():
        html[number] = "".join(map(_stretch_html, parts))
    return f'<pre class="{style}">\n{"\n".join(html)}</pre>'


def _stretch_html(stretch: Stretch) -> str:
    text = escape(stretch.text, False)
    if stretch.finding:
        text = f'<mark title="{escape(stretch.finding)}">{text}</mark>'
    return text if stretch.at is None else f'<span data-at="{stretch.at}"></span>{text}'


def _indented(xml: str) -> Iterator[str]:
    """A line for each element, with its tags and text as filed. The XML need not be well formed.

    >>> list(_indented("<a><b>1</b><c/></a>"))
    ['<a>', '  <b>1</b>', '  <c/>', '</a>']
    """
    depth = 0
    for piece in _XML_PIECE.finditer(xml):
        if text := piece[0].strip():
            depth = max(depth - (piece.lastgroup == "end"), 0)
            yield "  " * min(depth, _DEEPEST_INDENT) + text
            depth += piece.lastgroup == "start"


def _as_read(source: Source, side: Side) -> Shown:
    """A format that no browser draws is shown as its reader found it."""
    blocks = lay_out_plainly(list(source.read().blocks))
    units = [""] * (max((block.origin for block in blocks), default=0) + 1)
    for block in blocks:
        units[block.origin] += block_text(block)
    page = LexborHTMLParser(plain_html(blocks))
    _add_places(page, units, side)
    caption = "Source, as read with no layout (a browser cannot draw this format)"
    return Shown((page.body and page.body.inner_html) or "", caption)


def _frame(html: str, tree: Tree, pictures: Mapping[str, Body], side: Side) -> Shown:
    """The filed markup, not the reader's tree of it, so that the reader's mistakes show."""
    page = LexborHTMLParser(_EMPTY_RAW_TAG.sub("", html))
    for node in reversed(page.css(f"{_ACTIVE},{_NEVER_SHOWN}")):
        node.decompose()
    for node in reversed(page.css(_HAVE_FALLBACK)):
        node.unwrap(delete_empty=True)
    _remove_addresses(page, pictures)
    _add_places(page, [node if isinstance(node, str) else "" for node in tree.nodes], side)
    doctype = _DOCTYPE.search(html, 0, 2000)  # it decides the browser's mode, so it stays as filed
    markup = (doctype[0] if doctype else "") + ((page.root and page.root.html) or "")
    return Shown(markup, is_framed=True)


def _remove_addresses(page: LexborHTMLParser, pictures: Mapping[str, Body]) -> None:
    """Only links within the document stay, and pictures that the filing itself holds."""
    unused = dict(pictures)  # a logo on every page is drawn once
    for node in page.css(",".join(f"[{name}]".replace(":", r"\:") for name in _ADDRESSES)):
        source, link = node.attrs.get("src") or "", (node.attrs.get("href") or "").strip()
        for name in _ADDRESSES:
            if name in node.attrs:
                del node.attrs[name]
        if node.tag == "a" and link.startswith("#"):
            node.attrs["href"] = link
        elif node.tag == "img" and source in unused:
            node.attrs["src"] = _filed_picture(unused.pop(source))
        elif node.tag == "img" and source.startswith("data:image/"):
            node.attrs["src"] = source
    for node in page.css("img[name],form[name]"):
        del node.attrs["name"]  # it could stand in for a property that the page's script needs


def _add_places(page: LexborHTMLParser, units: Sequence[str], side: Side) -> None:
    if page.body is None:
        return
    sheets = {sheet.child.mem_id for sheet in page.body.css("style") if sheet.child}
    walk = page.body.traverse(include_text=True)
    nodes = [node for node in walk if node.is_text_node and node.mem_id not in sheets]
    for index, parts in stretches(side, units, [x.text_content or "" for x in nodes]).items():
        node = nodes[index]
        if node.parent is None or node.parent.tag in _TAKE_NO_MARKUP:
            continue
        for text, at, finding in parts:
            if at is not None:
                stop = page.create_node("span")
                stop.attrs["hidden"], stop.attrs["data-at"] = "", str(at)
                node.insert_before(stop)
            if finding:
                mark = page.create_node("mark")
                mark.attrs["style"], mark.attrs["title"] = _MARK_STYLE, finding
                mark.insert_child(text)
                node.insert_before(mark)
            elif text:
                node.insert_before(text)
        node.decompose()


def _filed_picture(body: Body) -> str:
    try:
        return _data_url(uudecode(body).read())
    except InputError:
        return "data:,"


def _data_url(picture: bytes) -> str:
    """Browsers tell a picture's kind from its bytes."""
    return f"data:image/png;base64,{base64.b64encode(picture).decode('ascii')}"


def _pdf_pages(body: Body, side: Side) -> str:
    """PDFium draws the pages in another process, under the limits that it has for reading them."""
    places = {page.page_index: f' data-at="{page.start}"' for page in side.pages}
    findings: dict[int | None, list[str]] = {}
    for fault in side.faults:
        findings.setdefault(fault.finding.page_index, []).append(str(fault.finding))
    parts = []
    with isolation.sendable(body) as file, Pool(None, isolation.LIMITS) as pool:
        count = isolation.run("opening", "outline", [file])[0].pages
        drawn = range(min(count, _MOST_PAGES))
        tasks = [(file, drawn[at : at + _PAGES_A_TASK]) for at in drawn[::_PAGES_A_TASK]]
        for (_, indexes), result in pool.map(_draw_pages, tasks, ordered=True):
            pictures = [""] * len(indexes) if isinstance(result, Failure) else result
            for number, picture in enumerate(pictures, indexes[0] + 1):
                attributes = places.get(number, "")
                if number in findings:
                    attributes += f' data-finding title="{escape("\n".join(findings[number]))}"'
                content = picture or f"<p>Page {number} cannot be drawn.</p>"
                parts.append(f'<div data-sheet="{number}"{attributes}>{content}</div>')
    if count > _MOST_PAGES:
        place = places.get(_MOST_PAGES + 1, "")
        parts.append(f"<p{place}>The other {count - _MOST_PAGES:,} pages are not drawn.</p>")
    return "".join(parts)


def _draw_pages(task: tuple[Body, range]) -> list[str]:
    """An `<img>` for each page, or nothing for one that is damaged."""
    body, indexes = task
    pictures = []
    with opened(body) as document:
        for index in indexes:
            try:
                with loaded(document, index) as page:
                    bitmap = page.render(scale=_PAGE_PIXELS / max(page.get_size()), grayscale=True)
            except pypdfium2.PdfiumError, ValueError, ZeroDivisionError:
                pictures.append("")
                continue
            url = _data_url(_grey_png(bytes(bitmap.buffer), bitmap.width, bitmap.stride))
            size = f'width="{bitmap.width}" height="{bitmap.height}"'
            pictures.append(f'<img class="page" alt="Page {index + 1}" {size} src="{url}">')
    return pictures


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
