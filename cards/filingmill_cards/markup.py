"""The Markdown of a card, in which whatever came from a filing stays text."""

import re
from collections.abc import Iterable, Sequence

# The Hub also makes links of bare addresses, formulas of `$` and pictures of `:name:`.
_ACTIVE = re.compile(r"[\\`*{}\[\]<>|~^$&#@]|\b_|_\b|:(?! )|(?<=\w)\.(?=[^\W\d]{2})")
_NAMED = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_SCALES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))


def visible(value: object) -> str:
    """One line, without the control characters that XML forbids or that reorder text."""
    return " ".join("".join(c if c.isprintable() else " " for c in str(value)).split())


def text(value: object) -> str:
    """`value` as it is safe in a table's cell or within a line."""
    return _ACTIVE.sub(lambda mark: _NAMED.get(mark[0], f"&#{ord(mark[0])};"), visible(value))


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> str:
    """Cells are Markdown. The columns after the first `labels` hold figures."""
    rule = ["---" if column < labels else "--:" for column in range(len(headers))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (headers, rule, *rows))


def bullets(*items: str) -> list[str]:
    """A block each, so that the user can add one to a generated list."""
    return [f"- {item}" for item in items if item]


def fenced(language: str, *lines: str) -> str:
    return "\n".join([f"```{language}", *lines, "```"])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], joint: str = ", ", shown: int = 5) -> str:
    """Return the first few names and count the rest, as in `a, b, and 12 more`."""
    more = f", and {len(names) - shown:,} more" if len(names) > shown else ""
    return joint.join(names[:shown]) + more


def short(number: float) -> str:
    """Three digits and a scale, as in `152B`."""
    number = float(f"{number:.3g}")
    for scale, letter in _SCALES:
        if number >= scale:
            return f"{number / scale:g}{letter}"
    return f"{number:g}"


def size(count: float) -> str:
    scaled = short(count).replace("B", "G")
    return f"{scaled} bytes" if scaled[-1].isdigit() else f"{scaled[:-1]} {scaled[-1]}B"


def percent(part: float, whole: float = 1) -> str:
    """With the decimals that keep a share from looking like none or all when it is not."""
    share = 100 * part / whole if whole else 0.0
    if share in (0, 100):
        return f"{share:.0f}%"
    decimals = 1
    while decimals < 9 and min(abs(share), abs(100 - share)) < 10 ** (1 - decimals):
        decimals += 1
    return f"{share:.{decimals}f}%"
