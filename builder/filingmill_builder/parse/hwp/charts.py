"""A chart's data as a table: a row for each category and a column for each series.

Newer versions of Hangul store a chart as Office Open XML, and older ones only as a `VtChart`.
Either may lie in an OLE object, which is a compound file after four bytes of length.
"""

import re
import struct
from datetime import date, timedelta
from decimal import Decimal

from filingmill_builder.base.errors import InputError
from filingmill_builder.parse.hwp.tree import Grid, GridCell, Node, words
from filingmill_builder.parse.hwp.vocabulary import Element, number, parse
from filingmill_builder.sniff.korean import COMPOUND_FILE
lazy from filingmill_builder.parse.hwp.container import Storage

MOST_CELLS = 200_000
_PERCENT = re.compile(r"[#,0.]+%")
_DAY_ZERO = date(1899, 12, 30)
_NO_OBJECT = 0xFFFFFFFF

type Rows = list[list[str]]


def read_chart(data: bytes) -> list[Node]:
    """The chart's titles and data, or nothing if `data` is some other object."""
    start = data.find(COMPOUND_FILE, 0, 12)
    if start < 0:
        return _office_chart(parse(data, "its XML")) if b"chartSpace" in data[:2000] else []
    storage = Storage(data[start:])
    if "OOXMLChartContents" in storage.names:
        return _office_chart(parse(storage.read("OOXMLChartContents"), "its XML"))
    contents = storage.read("Contents") if "Contents" in storage.names else b""
    return _table(_VtChart(contents).rows()) if b"VtChart\0" in contents[:100] else []


def _table(rows: Rows) -> list[Node]:
    cells = [
        GridCell(words(text), y, x, is_marked=y == 0)
        for y, row in enumerate(rows)
        for x, text in enumerate(row)
    ]
    return [Grid(cells)] if any(cell.nodes for cell in cells) else []


def _check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(f"is a chart of more than {MOST_CELLS:,} values")


def _office_chart(root: Element) -> list[Node]:
    """Series that share their categories make one table. Each of a scatter chart's has its own."""
    titles = [line for title in root.iterfind("{*}chart/{*}title") for line in _lines(title)]
    corner = []
    for title in root.iterfind("{*}chart/{*}plotArea/*/{*}title"):
        axis = title.getparent()
        if axis is not None and str(axis.tag).endswith(("catAx", "dateAx")):
            corner += _lines(title)
        else:
            titles += _lines(title)  # most often the unit
    groups: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    for place, series in enumerate(root.iterfind("{*}chart/{*}plotArea/*/{*}ser"), 1):
        name = " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))
        name = name or f"계열 {place}"
        categories = _points(series, "cat") or _points(series, "xVal")
        columns = groups.setdefault(tuple(sorted(categories.items())), [])
        columns.append((name, _points(series, "val") or _points(series, "yVal")))
        if sizes := _points(series, "bubbleSize"):
            columns.append((f"{name} 크기", sizes))
    nodes = [node for line in titles for node in words(line)]
    cells = 0
    for key, columns in groups.items():
        labels = dict(key)
        places = sorted({at for _, values in columns for at in values} | labels.keys())
        cells += len(places) * len(columns)
        _check_size(cells)
        rows = [[" ".join(corner), *(name for name, _ in columns)]]
        for at in places:
            label = labels.get(at, "") if labels or len(places) == 1 else str(at + 1)
            rows.append([label, *(values.get(at, "") for _, values in columns)])
        nodes += _table(rows)
    return nodes


def _lines(title: Element) -> list[str]:
    typed = ["".join(t.text or "" for t in line.iter("{*}t")) for line in title.iter("{*}p")]
    return [line for line in typed + [value.text or "" for value in title.iter("{*}v")] if line]


def _points(series: Element, part: str) -> dict[int, str]:
    """The texts of a series' part by their places. Categories in levels are joined, outer first."""
    source = series.find(f"{{*}}{part}")
    if source is None:
        return {}
    code = source.findtext(".//{*}formatCode")
    points: dict[int, str] = {}
    for level in source.findall(".//{*}lvl") or [source]:
        texts = {number(pt.get("idx")): pt.findtext("{*}v") or "" for pt in level.iter("{*}pt")}
        if not points:
            points = {
                at: text if code is None else _shown(text, code) for at, text in texts.items()
            }
            continue
        group = ""
        for at in sorted(points):
            group = texts.get(at, group)
            points[at] = f"{group} {points[at]}".strip()
    return points


def _shown(text: str, code: str = "") -> str:
    """A stored number, without the noise of binary fractions. Dates and shares follow `code`.

    >>> _shown("4.4000000000000004"), _shown("0.125", "0.0%"), _shown("45292", "yyyy-mm")
    ('4.4', '12.5%', '2024-01-01')
    """
    try:
        value = Decimal(f"{float(text):.15g}")
        if not value.is_finite():
            return ""
        if "yy" in code.lower() or "m/d" in code.lower():
            return (_DAY_ZERO + timedelta(days=int(value))).isoformat()
    except ValueError, OverflowError:
        return text
    if _PERCENT.match(code):
        return f"{(value * 100).normalize():f}%"
    return f"{value:f}"


class _VtChart:
    """The data grid that a `VtChart` starts with: serialised objects, row by row.

    An object is a number and then its classes, each followed by that class's fields. An object or a
    class that has come before is given by its number alone.
    """

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._at = 36
        self._classes: dict[int, bytes] = {}
        self._objects = {_NO_OBJECT: ""}

    def rows(self) -> Rows:
        try:
            self._number(4)
            self._expect(b"VtChart")
            self._number(4)
            self._expect(b"VtDataGrid", b"VtMatrix", b"VtCollection")
            self._number(2)
            self._expect(b"VtObject")
            height, width = self._number(2), self._number(2)
            _check_size(height * max(width, 1))
            return [[self._value() for _ in range(width)] for _ in range(height)]
        except ValueError as error:
            raise InputError("is a chart in a form that is not known") from error

    def _value(self) -> str:
        key = self._number(4)
        if key not in self._objects:
            kind = self._class()
            if kind == b"VtDouble":
                text = _shown(str(struct.unpack("<d", self._take(8))[0]))
                self._take(2)
            elif kind == b"VtString":
                # The text is there in EUC-KR and then, in later versions, in UTF-16.
                legacy, _, wide = self._take(self._number(2)).partition(b"\0\0")
                text = wide.decode("utf-16le") or legacy.decode("cp949")
                self._take(1)
            else:
                raise ValueError(kind)
            self._expect(b"VtValue", b"VtObject")
            self._objects[key] = text.rstrip("\0")
        return self._objects[key]

    def _expect(self, *names: bytes) -> None:
        for name in names:
            if self._class() != name:
                raise ValueError(name)

    def _class(self) -> bytes:
        key = self._number(4)
        if key not in self._classes:
            self._classes[key] = self._take(self._number(2)).rstrip(b"\0")
            self._take(2)  # its version
        return self._classes[key]

    def _number(self, size: int) -> int:
        return int.from_bytes(self._take(size), "little")

    def _take(self, size: int) -> bytes:
        self._at += size
        if self._at > len(self._data):
            raise ValueError("it ends early")
        return self._data[self._at - size : self._at]
