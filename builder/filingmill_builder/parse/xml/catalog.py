"""Which description fits a document."""

from functools import cache
from typing import Final
from xml.etree.ElementTree import Element

from filingmill_builder.parse.xml.description import Form
from filingmill_builder.parse.xml.forms import read_description
from filingmill_builder.parse.xml.tree import local_name

_SEC: Final = "{http://www.sec.gov/edgar/"


def form_for(root: Element) -> Form:
    """The form of the root's namespace or, where it has none, of its name and what it holds."""
    catalog = read_description("catalog")["forms"]
    name = local_name(root.tag)
    if root.tag.startswith(_SEC):
        described = catalog.get(root.tag[len(_SEC) : root.tag.index("}")])
    else:
        stated = (root.findtext("documentType") or "").strip().removesuffix("/A")
        described = catalog.get(f"{name} {stated}")
        for child in () if described else root[:10]:
            described = described or catalog.get(f"{name}/{local_name(child.tag)}")
    described = described or catalog.get(name)
    return _described(described) if described else generic_form()


def generic_form() -> Form:
    """A new one each time, because a form remembers every name that it has met."""
    return Form()


@cache
def _described(name: str) -> Form:
    return Form(name)
