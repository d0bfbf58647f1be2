"""What is asked of every text and every cell, in forms that are quicker than a pattern."""


def single_spaced(text: str) -> str:
    """Return `" ".join(text.split())`, without making a string of every word."""
    words = printable_words(text)
    return " ".join(text.split()) if words is None else words


def printable_words(text: str) -> str | None:
    """Return `text` single-spaced, or None if it has a control character or an unusual space."""
    if "\n" in text:
        text = text.replace("\n", " ")
    if "\xa0" in text:
        text = text.replace("\xa0", " ")
    if not text.isprintable():
        return None
    text = text.strip()
    while "  " in text:
        text = text.replace("  ", " ")
    return text


def is_bare_number(text: str) -> bool:
    """Whether `text` is such as `1,234.5` or `(12`. Four digits alone, perhaps a year, are not."""
    last = len(text) - 1
    if last < 0 or (last == 3 and text.isdigit()):
        return False
    first = 1 if ord(text[0]) == ord("(") else 0
    has_point = False
    for at in range(first, last + 1):
        code = ord(text[at])
        if not ord("0") <= code <= ord("9"):
            if has_point or at == first or at == last or (code != ord(",") and code != ord(".")):
                return False
            has_point = code == ord(".")
    return first <= last
