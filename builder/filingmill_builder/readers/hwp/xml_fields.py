"""The text and place of the small things in HWPX and HWPML: numbers, forms, links and anchors."""

from filingmill_builder.parse.hancom import overlapped
from filingmill_builder.parse.hwp import vocabulary as tags
from filingmill_builder.parse.hwp.vocabulary import (
    Element,
    descendant,
    is_on,
    number,
    role_of,
    setting,
)
from filingmill_builder.readers.hwp.composing import drop_of, link_of
from filingmill_builder.readers.hwp.numbering import numeral


def auto_number(element: Element) -> str:
    """The number of a note, figure, table or equation. Pages have none in flowing text."""
    if "PAGE" in setting(element, "numType", "NumberType").upper():
        return ""
    form = descendant(element, "autoNumFormat", "AUTONUMFORMAT")
    count = number(setting(element, "num", "Number"))
    text = numeral(count, setting(form, "type", "Type"), setting(form, "userChar", "UserChar"))
    return (
        setting(form, "prefixChar", "PrefixChar") + text + setting(form, "suffixChar", "SuffixChar")
    )


def note_mark(note: Element) -> str:
    """The mark that cites a note, which is the number that the note starts with."""
    first = descendant(note, "autoNum", "AUTONUM")
    return setting(note, "number") + ")" if first is None else auto_number(first)


def overlap_text(element: Element) -> str:
    return overlapped(setting(element, "composeText") or "".join(element.itertext()).strip())


def ruby_texts(element: Element) -> tuple[str, str]:
    """A word and the note that is set over it."""
    main, note = (
        descendant(element, "mainText", "MAINTEXT"),
        descendant(element, "subText", "SUBTEXT"),
    )
    return _text(main), _text(note)


def figure_text(element: Element, role: int) -> str:
    """An equation's source, word art, a check box with its caption, or what was typed in a form."""
    if role == tags.SCRIPT:
        return " ".join(_text(element).split())
    if role == tags.TEXT_ART:
        return setting(element, "text", "Text").replace("␍␊", " ")
    button = element.find("BUTTONSET")
    button = element if button is None else button
    caption = setting(button, "caption", "Caption", "selectedValue", "Text")
    if role == tags.CHECK_BOX:
        return f"{'☑' if setting(button, 'value', 'Value') in ('CHECKED', '1') else '☐'} {caption}"
    return caption or _text(descendant(element, "text", "EDITTEXT"))


def field_link(element: Element) -> str:
    if setting(element, "type", "Type").upper() != "HYPERLINK":
        return ""
    return link_of(setting(element, "Command") or _text(element.find(".//*[@name='Command']")))


def stands_over(caption: Element) -> bool:
    return setting(caption, "side", "Side").upper() in ("TOP", "LEFT")


def drop(element: Element) -> int | None:
    """Where an object stands, or None for an element that is no object."""
    for child in element:
        role = role_of(child)
        if role == tags.SHAPE_SETTINGS:
            return drop(child)
        if role == tags.POSITION:
            wrap = setting(element, "textWrap", "TextWrap") or "TopAndBottom"
            return drop_of(
                is_on(setting(child, "treatAsChar", "TreatAsChar")),
                wrap in ("TOP_AND_BOTTOM", "TopAndBottom"),
                number(setting(child, "vertOffset", "VertOffset")),
            )
    return None


def _text(element: Element | None) -> str:
    return "" if element is None else element.text or ""
