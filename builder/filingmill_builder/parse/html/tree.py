"""An HTML document as a flat list of nodes, which the reader and the audit both walk."""

from typing import Final

type Attributes = dict[str, str]


class Declaration:
    """One CSS property and its value, both in lower case."""

    def __init__(self, name: str, value: str, important: bool = False) -> None:
        self.name = name
        self.value = value
        self.important = important


_NO_DECLARATIONS: Final[list[Declaration]] = []


class Element:
    """A start tag. Equal tags are one object, so that what they say is worked out once.

    `number` is its place in `Tree.elements`. `declarations` is the CSS that the document gives it
    on a screen, the winner last. Elements with the same `style_number` share that list.
    """

    def __init__(self, number: int, name: str, attributes: Attributes) -> None:
        self.number = number
        self.name = name
        self.attributes = attributes
        self.declarations = _NO_DECLARATIONS
        self.style_number = 0
        self.fact = ""
        """The start tag of a numeric fact of inline XBRL. Such elements may share a number."""
        self.is_css_box = False
        """It stands for a part of a table that the source draws with CSS."""

    def declared(self, name: str) -> str:
        """Return the last value declared for a property, or "" if there is none."""
        value = ""
        for declaration in self.declarations:
            if declaration.name == name:
                value = declaration.value
        return value


type Node = str | Element | None


class Tree:
    """The page in document order: a text, an Element where one starts, and None where it ends.

    `<p>a<br></p>` is `[html, body, p, "a", br, None, None, None, None]`. What a browser never
    draws, such as scripts and comments, is left out, and so is white space between table cells.
    """

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.elements: list[Element] = []
        self.title = ""
        self.sheets: list[str] = []
        self.xbrl_resources: list[str] = []
        self.links_to_sheet = False
        self.quirks = True

    def new_element(self, name: str, attributes: Attributes) -> Element:
        element = Element(len(self.elements), name, attributes)
        self.elements.append(element)
        return element

    def elements_with(self, attribute: str, values: tuple[str, ...]) -> list[Element]:
        return [one for one in self.elements if one.attributes.get(attribute, "") in values]

    def start_of(self, element: Element) -> int:
        """Return the index at which `element` first starts, or -1."""
        for index, node in enumerate(self.nodes):
            if node is element:
                return index
        return -1

    def end_of(self, start: int) -> int:
        """Return the index at which the node at `start` ends."""
        nodes = self.nodes
        depth = 0
        for index in range(start, len(nodes)):
            node = nodes[index]
            if node is None:
                depth -= 1
            elif isinstance(node, Element):
                depth += 1
            if depth == 0:
                return index
        return len(nodes)

    def text_of(self, start: int, separator: str = " ") -> str:
        """Return the texts inside the node at `start`, shown or not."""
        inside = self.nodes[start : self.end_of(start) + 1]
        return separator.join([node for node in inside if isinstance(node, str)])
