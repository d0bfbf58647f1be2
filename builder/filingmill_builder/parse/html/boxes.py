"""Rewrites what CSS arranges, so that the tree's elements and order are those of the page.

Tables drawn with CSS become `table`, `tr` and `td`. They are `display:table` and its parts, a grid
of two or more columns, and two or more flex rows in succession that have equally many items and
are not a list.
"""

import re
from typing import Final

from filingmill_builder.parse.html.nesting import FORMATTING, rule_of
from filingmill_builder.parse.html.tree import Element, Node, Tree

_NAMES: Final = {
    "table": "table", "inline-table": "table", "table-row": "tr", "table-cell": "td",
    "table-header-group": "thead", "table-row-group": "tbody", "table-footer-group": "tfoot",
    "table-caption": "caption",
}  # fmt: skip
_LAYOUTS: Final = frozenset([*_NAMES, "grid", "inline-grid", "flex"])
_SECTIONS: Final = ("thead", "tbody", "tfoot")
_HOLD_PARTS: Final = (*_SECTIONS, "tr")
_TABLE_PARTS: Final = (*_HOLD_PARTS, "td", "caption")
_NOT_RESTYLED: Final = frozenset(
    [*_TABLE_PARTS, "table", "th", "colgroup", "col", "html", "body", "img", "br", "hr", "input"]
)
_TRACK: Final = re.compile(
    r"repeat\(\s*([\w-]{1,9})\s*,((?:[^()]|\([^()]*\))*)\)|\[[^\]]*\]|[^\s(]+(?:\([^()]*\))?"
)
_GRID_LINES: Final = re.compile(
    r"(?:(\d{1,3}|auto)\s*(?:/\s*|$))?(?:span\s+(\d{1,3})|(-?\d{1,3}))?"
)
_MARKER: Final = re.compile(r"\S|\(?[\w.]{1,6}[.)]|[\d.*]{1,6}")
_NODES_A_LINE: Final = 40


class _Box:
    """An element with its children."""

    def __init__(self, element: Element, children: list[_Box | str]) -> None:
        self.element = element
        self.children = children


type _Child = _Box | str


def rewrite_css_tables(tree: Tree) -> None:
    displays = [_display(element) for element in tree.elements]
    lays_out = [display in _LAYOUTS for display in displays]
    if not any(lays_out):
        return
    rewriter, nodes = _Rewriter(tree, displays), tree.nodes
    result: list[Node] = []
    done = 0
    for start in range(len(nodes)):
        node = nodes[start]
        if start >= done and isinstance(node, Element) and lays_out[node.number]:
            result.extend(nodes[done:start])
            done = start
            # Rows and cells belong with the siblings that follow them.
            while _is_space(node) or (isinstance(node, Element) and lays_out[node.number]):
                done = tree.end_of(done) + 1
                node = nodes[done]
            result.extend(_flattened(rewriter.rewrite(nodes[start:done])))
    tree.nodes = result + nodes[done:]


def _display(element: Element) -> str:
    display = element.declared("display")
    if display != "none" and element.name in _NOT_RESTYLED:
        return ""
    if display == "flex":
        flow = element.declared("flex-flow") + element.declared("flex-direction")
        if "column" in flow or "reverse" in flow:
            return ""
    return display


class _Rewriter:
    def __init__(self, tree: Tree, displays: list[str]) -> None:
        self._tree = tree
        self._displays = displays
        self._made: dict[tuple[int, str, int], Element] = {}
        self._plain = tree.new_element("div", {})
        self._plain.style_number = max([element.style_number for element in tree.elements]) + 1

    def rewrite(self, nodes: list[Node]) -> list[_Child]:
        """Build the boxes, and rewrite each one's children as it ends."""
        open_boxes = [_Box(self._plain, [])]
        for node in nodes:
            if isinstance(node, str):
                open_boxes[-1].children.append(node)
            elif node is not None:
                open_boxes.append(_Box(node, []))
            else:
                box = open_boxes.pop()
                self._rewrite_children(box)
                open_boxes[-1].children.append(box)
        return self._with_tables(open_boxes[0].children)

    def _display(self, child: _Child) -> str:
        if isinstance(child, str) or child.element.number >= len(self._displays):
            return ""
        return self._displays[child.element.number]

    def _part(self, child: _Child) -> str:
        """Return the name of the table element that `child` is styled as, or ""."""
        return _NAMES.get(self._display(child), "")

    def _rewrite_children(self, box: _Box) -> None:
        display = self._display(box)
        if _NAMES.get(display) == "table":
            box.children = [self._table(self._items(box.children))]
        elif display in ("grid", "inline-grid"):
            self._rewrite_grid(box)
        elif self._part(box) not in _HOLD_PARTS:
            box.children = self._with_tables(box.children)

    def _items(self, children: list[_Child]) -> list[_Child]:
        """Return the children without white space, and with `display:contents` opened."""
        items: list[_Child] = []
        for child in children:
            if isinstance(child, _Box) and self._display(child) == "contents":
                # What is in it still inherits from it, so each item gets a copy around its content.
                inner = [item for item in child.children if not _is_space(item)]
                items.extend([_inheriting(item, child.element) for item in inner])
            elif not _is_space(child):
                items.append(child)
        return items

    def _named(self, child: _Child, name: str, children: list[_Child], span: int = 1) -> _Box:
        """Return a box called `name`, with the style of `child`."""
        source = child.element if isinstance(child, _Box) else self._plain
        key = (source.number, name, span)
        if key not in self._made:
            made = self._made[key] = self._tree.new_element(name, {"colspan": str(span)})
            made.declarations, made.style_number = source.declarations, source.style_number
            made.is_css_box = True
            if "id" in source.attributes:
                made.attributes["id"] = source.attributes["id"]
        return _Box(self._made[key], children)

    def _cell(self, item: _Child, span: int = 1) -> _Box:
        if isinstance(item, _Box) and item.element.name in ("div", "span", "p"):
            return self._named(item, "td", item.children, span)
        return self._named("", "td", [item], span)

    def _table(self, items: list[_Child]) -> _Box:
        """Rows and cells that stand outside their usual parents get them, as in a browser."""
        parts: list[_Child] = []
        loose: list[_Child] = []
        for item in [*items, ""]:
            part = self._part(item)
            if item == "" or part == "caption" or part in _SECTIONS:
                if loose:
                    parts.append(self._named("", "tbody", self._rows(loose)))
                loose = []
            if isinstance(item, _Box) and part == "caption":
                parts.append(self._named(item, part, item.children))
            elif isinstance(item, _Box) and part in _SECTIONS:
                parts.append(self._named(item, part, self._rows(self._items(item.children))))
            else:
                loose.append(item)
        return self._named("", "table", parts)

    def _rows(self, items: list[_Child]) -> list[_Child]:
        rows: list[_Child] = []
        loose: list[_Child] = []
        for item in items:
            if isinstance(item, _Box) and self._part(item) == "tr":
                if loose:
                    rows.append(self._named("", "tr", self._cells(loose)))
                rows.append(self._named(item, "tr", self._cells(item.children)))
                loose = []
            else:
                loose.append(item)
        return [*rows, self._named("", "tr", self._cells(loose))] if loose else rows

    def _cells(self, children: list[_Child]) -> list[_Child]:
        cells: list[_Child] = []
        unnamed: _Box | None = None
        for child in children:
            if self._part(child) == "td":
                cells.append(self._cell(child))
                unnamed = None
            elif unnamed is not None:
                unnamed.children.append(child)
            elif self._display(child) == "none":
                cells.append(child)
            elif not _is_space(child):
                unnamed = self._named("", "td", [child])
                cells.append(unnamed)
        return cells

    def _with_tables(self, children: list[_Child]) -> list[_Child]:
        """Gather each run of table parts, or of like flex rows, into a table."""
        if not any(self._display(child) in _LAYOUTS for child in children):
            return children
        result: list[_Child] = []
        run: list[_Child] = []
        run_shape = 0
        for child in [*children, _Box(self._plain, [])]:
            if run and _is_space(child):
                continue
            shape = self._shape(child)
            if run and shape != run_shape:
                result.extend(self._gathered(run, run_shape))
                run = []
            (run if shape else result).append(child)
            run_shape = shape
        return result[:-1]

    def _shape(self, child: _Child) -> int:
        """Return 1 for a part of a table, the number of items for a flex row of several, else 0."""
        if self._part(child) in _TABLE_PARTS:
            return 1
        if isinstance(child, str) or self._display(child) != "flex":
            return 0
        items = [item for item in self._items(child.children) if self._display(item) != "none"]
        if len(items) == 2 and _MARKER.fullmatch(_first_text(items[0])):
            is_list_item = any(character.isalpha() for character in _first_text(items[1]))
            return 0 if is_list_item else 2
        return len(items) if len(items) > 1 else 0

    def _gathered(self, run: list[_Child], shape: int) -> list[_Child]:
        if len(run) == 1 and (shape > 1 or self._part(run[0]) == "td"):
            return run
        if shape == 1:
            return [self._table(run)]
        rows: list[_Child] = [
            self._named(row, "tr", [self._item(item) for item in self._items(row.children)])
            for row in run
            if isinstance(row, _Box)
        ]
        return [self._named("", "table", [self._named("", "tbody", rows)])]

    def _item(self, item: _Child, span: int = 1) -> _Child:
        return item if self._display(item) == "none" else self._cell(item, span)

    def _rewrite_grid(self, box: _Box) -> None:
        width = _track_count(box.element.declared("grid-template-columns"))
        if width < 2 or "column" in box.element.declared("grid-auto-flow"):
            return
        rows: list[_Box] = []
        column = width
        for item in self._items(box.children):
            start, span = _grid_place(item, width)
            if self._display(item) == "none":
                start, span = -1, 0
            if not rows or 0 <= start < column or max(start, column) + span > width:
                rows.append(self._named("", "tr", []))
                column = 0
            if start > column:
                rows[-1].children.append(self._named("", "td", [], start - column))
            rows[-1].children.append(self._item(item, span))
            column = max(start, column) + span
        box.children = [self._named("", "table", [self._named("", "tbody", [*rows])])]


def _is_space(child: object) -> bool:
    return isinstance(child, str) and not child.strip(" \n\t\f")


def _first_text(child: _Child) -> str:
    pending = [child]
    while pending:
        child = pending.pop()
        if isinstance(child, _Box):
            pending.extend(child.children[::-1])
        elif not child.isspace():
            return child.strip()
    return ""


def _inheriting(item: _Child, parent: Element) -> _Box:
    if isinstance(item, str):
        return _Box(parent, [item])
    return _Box(item.element, [_Box(parent, item.children)])


def _track_count(template: str) -> int:
    """Count a grid's columns: `2fr repeat(3, 1fr)` has 4. Return 0 if the window decides."""
    count = 0
    for track in _TRACK.finditer(template):
        if track.group(1) is None:
            count += not track.group().startswith("[")
        elif track.group(1).isdecimal():
            count += int(track.group(1)) * _track_count(track.group(2))
        else:
            return 0
    return count


def _grid_place(item: _Child, width: int) -> tuple[int, int]:
    """Return the column that `grid-column` puts an item in, or -1 for the next, and its span."""
    lines = (
        None
        if isinstance(item, str)
        else _GRID_LINES.fullmatch(item.element.declared("grid-column"))
    )
    if lines is None:
        return -1, 1
    start = int(lines.group(1)) - 1 if (lines.group(1) or "").isdecimal() else -1
    span = int(lines.group(2) or 1)
    if lines.group(3) and start >= 0:
        end = int(lines.group(3))
        span = (end - 1 if end > 0 else width + 1 + end) - start
    return start, min(max(span, 1), width)


def move_right_floats(tree: Tree) -> None:
    """Put each short right float where it is drawn: after the text that follows it on its line."""
    floats = [element.declared("float") for element in tree.elements]
    if "right" not in floats:
        return
    nodes = tree.nodes
    for start in range(len(nodes) - 1, 0, -1):
        node = nodes[start]
        if isinstance(node, Element) and floats[node.number] == "right" and node.name != "img":
            end = stop = _end_of_phrase(nodes, start, True)
            is_first = isinstance(nodes[start - 1 - _is_space(nodes[start - 1])], Element)
            while start < stop < start + _NODES_A_LINE and (following := nodes[stop]) is not None:
                side = floats[following.number] if isinstance(following, Element) else ""
                after = _end_of_phrase(nodes, stop, side in ("left", "right"))
                if after == stop or (side == "left" and not is_first):
                    break
                stop = after
            nodes[start:stop] = nodes[end:stop] + nodes[start:end]


def _end_of_phrase(nodes: list[Node], start: int, may_be_block: bool) -> int:
    """Return the index after the node at `start`, or `start` if it is long or breaks the line."""
    depth = 0
    for index in range(start, min(start + _NODES_A_LINE, len(nodes))):
        node = nodes[index]
        if isinstance(node, Element):
            is_block = rule_of(node.name).kind > FORMATTING or node.declared("display") == "block"
            if node.name == "br" or node.declared("clear") not in ("", "none"):
                break
            if is_block and (depth or not may_be_block):
                break
        depth += -1 if node is None else isinstance(node, Element)
        if depth == 0:
            return index + 1
    return start


def _flattened(children: list[_Child]) -> list[Node]:
    nodes: list[Node] = []
    pending: list[_Child | None] = [*children[::-1]]
    while pending:
        child = pending.pop()
        if isinstance(child, _Box):
            nodes.append(child.element)
            pending.append(None)
            pending.extend(child.children[::-1])
            child.children = []
        else:
            nodes.append(child)
    return nodes
