"""PDFium's functions that are called for every character or path, taking plain addresses.

The package's own bindings check and wrap each pointer, which costs more than most of these calls.
"""

from collections.abc import Callable
from ctypes import CFUNCTYPE, c_double, c_int, c_uint, c_ulong, c_void_p, cast
from typing import Any

import pypdfium2.raw as pdfium

type Function = Callable[..., Any]
type Matrix = tuple[float, float, float, float, float, float]
IDENTITY: Matrix = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)


def _bind(name: str, result: Any, *arguments: Any) -> Function:
    function: Function = cast(getattr(pdfium, name), CFUNCTYPE(result, *arguments))
    return function


def address(handle: Any) -> int:
    return cast(handle, c_void_p).value or 0


def then(first: Matrix, second: Matrix) -> Matrix:
    """The transformation that applies `first` and then `second`."""
    a, b, c, d, e, f = first
    g, h, i, j, k, m = second
    return (
        a * g + b * i,
        a * h + b * j,
        c * g + d * i,
        c * h + d * j,
        e * g + f * i + k,
        e * h + f * j + m,
    )


_P = c_void_p
char_code = _bind("FPDFText_GetUnicode", c_uint, _P, c_int)
char_box = _bind("FPDFText_GetLooseCharBox", c_int, _P, c_int, _P)
char_object = _bind("FPDFText_GetTextObject", _P, _P, c_int)
char_matrix = _bind("FPDFText_GetMatrix", c_int, _P, c_int, _P)
char_is_unmapped = _bind("FPDFText_HasUnicodeMapError", c_int, _P, c_int)
text_font = _bind("FPDFTextObj_GetFont", _P, _P)
text_size = _bind("FPDFTextObj_GetFontSize", c_int, _P, _P)
text_mode = _bind("FPDFTextObj_GetTextRenderMode", c_int, _P)
font_name = _bind("FPDFFont_GetBaseFontName", c_uint, _P, _P, c_void_p)
font_flags = _bind("FPDFFont_GetFlags", c_int, _P)
page_object = _bind("FPDFPage_GetObject", _P, _P, c_int)
form_count = _bind("FPDFFormObj_CountObjects", c_int, _P)
form_object = _bind("FPDFFormObj_GetObject", _P, _P, c_uint)
object_type = _bind("FPDFPageObj_GetType", c_int, _P)
object_bounds = _bind("FPDFPageObj_GetBounds", c_int, _P, _P, _P, _P, _P)
object_matrix = _bind("FPDFPageObj_GetMatrix", c_int, _P, _P)
fill_colour = _bind("FPDFPageObj_GetFillColor", c_int, _P, _P, _P, _P, _P)
stroke_colour = _bind("FPDFPageObj_GetStrokeColor", c_int, _P, _P, _P, _P, _P)
path_mode = _bind("FPDFPath_GetDrawMode", c_int, _P, _P, _P)
path_count = _bind("FPDFPath_CountSegments", c_int, _P)
path_segment = _bind("FPDFPath_GetPathSegment", _P, _P, c_int)
segment_type = _bind("FPDFPathSegment_GetType", c_int, _P)
segment_point = _bind("FPDFPathSegment_GetPoint", c_int, _P, _P, _P)
segment_closes = _bind("FPDFPathSegment_GetClose", c_int, _P)
object_tag = _bind("FPDFPageObj_GetMarkedContentID", c_int, _P)
transform = _bind("FPDFPageObj_Transform", None, _P, *[c_double] * 6)
set_active = _bind("FPDFPageObj_SetIsActive", c_int, _P, c_int)
mark_count = _bind("FPDFPageObj_CountMarks", c_int, _P)
object_mark = _bind("FPDFPageObj_GetMark", _P, _P, c_ulong)
mark_name = _bind("FPDFPageObjMark_GetName", c_int, _P, _P, c_ulong, _P)
object_clip = _bind("FPDFPageObj_GetClipPath", _P, _P)
clip_count = _bind("FPDFClipPath_CountPaths", c_int, _P)
clip_segment_count = _bind("FPDFClipPath_CountPathSegments", c_int, _P, c_int)
clip_segment = _bind("FPDFClipPath_GetPathSegment", _P, _P, c_int, c_int)
