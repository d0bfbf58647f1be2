"""The structure that a tagged PDF declares for a page."""

from ctypes import c_float, create_string_buffer
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from filingmill_builder.parse.pdf.page import Element

_MOST_DEPTH = 60
_MOST_SPAN = 1000


def read_structure(page: pypdfium2.PdfPage) -> list[Element | int]:
    """The elements that have content on this page. An untagged page has none."""
    tree = pdfium.FPDF_StructTree_GetForPage(page)
    if not tree:
        return []
    try:
        indexes = range(pdfium.FPDF_StructTree_CountChildren(tree))
        roots = [pdfium.FPDF_StructTree_GetChildAtIndex(tree, index) for index in indexes]
        return [_element(root, 0) for root in roots if root]
    finally:
        pdfium.FPDF_StructTree_Close(tree)


def _element(handle: Any, depth: int) -> Element:
    """PDFium hands out no element that is empty on this page, so one with no role stands for it."""
    name = create_string_buffer(64)
    pdfium.FPDF_StructElement_GetType(handle, name, len(name))
    role = name.raw.decode("utf-16-le", "replace").rstrip("\0")
    children: list[Element | int] = []
    for index in range(pdfium.FPDF_StructElement_CountChildren(handle) * (depth < _MOST_DEPTH)):
        if child := pdfium.FPDF_StructElement_GetChildAtIndex(handle, index):
            children.append(_element(child, depth + 1))
        elif (tag := pdfium.FPDF_StructElement_GetChildMarkedContentID(handle, index)) >= 0:
            children.append(tag)
        elif role == "TR":
            children.append(Element("", []))
    if role in ("TD", "TH"):
        return Element(role, children, _span(handle, b"ColSpan"), _span(handle, b"RowSpan"))
    return Element(role, children)


def _span(cell: Any, name: bytes) -> int:
    number = c_float()
    for index in range(pdfium.FPDF_StructElement_GetAttributeCount(cell)):
        attributes = pdfium.FPDF_StructElement_GetAttributeAtIndex(cell, index)
        value = pdfium.FPDF_StructElement_Attr_GetValue(attributes, name)
        if value and pdfium.FPDF_StructElement_Attr_GetNumberValue(value, number):
            return int(number.value) if 1 <= number.value <= _MOST_SPAN else 1
    return 1
