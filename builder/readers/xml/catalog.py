"""Which description fits a document."""

from functools import cache
from xml.etree.ElementTree import Element

from builder.readers.xml.description import Form, read_description
from builder.readers.xml.tree import local_name

_SEC = "{http://www.sec.gov/edgar/"


def form_for(root: Element) -> Form:
    """The form of the root's namespace or, where it has none, of its name and its children's."""
    catalog = read_description("catalog")["forms"]
    name = local_name(root.tag)
    if root.tag.startswith(_SEC):
        keys = [root.tag[len(_SEC) : root.tag.index("}")]]
    else:
        keys = [f"{name}/{local_name(child.tag)}" for child in root[:10]]
    described = next(filter(None, map(catalog.get, [*keys, name])), None)
    return _described(described) if described else generic_form()


def generic_form() -> Form:
    """A new one each time, because a form remembers every name that it has met."""
    return Form()


@cache
def _described(name: str) -> Form:
    return Form(name)
