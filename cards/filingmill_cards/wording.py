"""What cards say whatever their dataset holds."""

import json

from filingmill_cards.draft import Record
from filingmill_cards.markup import bullets, fenced, text

_INLINE = (
    "`**bold**`, `*italic*`, `<u>underline</u>` and `<s>struck</s>` keep the page's styles. `<br>`"
    " is a line break in a cell, and each `&emsp;` is one level of indent."
)
_AS_FILED = "Values stay as filed, and fixed-width text keeps its columns in a code fence."

DIALECTS = {
    "mmd": [
        "## The dialect",
        "The text is MultiMarkdown, whose tables have merged cells and several header rows.",
        fenced(
            "text",
            "|(In millions)|Three Months Ended||",
            "|^^|2025|2024|",
            "|-|-|-|",
            "|Revenue^(1)^|$46,743|$30,040|",
            "|&emsp;Other, net|(1,204)|—|",
        ),
        *bullets(
            "`||` continues the cell to its left, and `^^` the cell above. An empty cell is one"
            " space. A table with no header starts with its divider.",
            f"{_INLINE} `^raised^` and `~lowered~` are superscript and subscript.",
            _AS_FILED,
        ),
    ],
    "gfm": [
        "## The dialect",
        "The text is GitHub Flavored Markdown. A table has one header row, and a merged cell's text"
        " is repeated in each cell that it covers.",
        *bullets(_INLINE, _AS_FILED),
    ],
}

AUDIT = (
    "Every word and number of a source must be in its text, and each table number must keep its"
    " sign, row and column. Hidden text, page furniture, repeated headers, machine-made companion"
    " files and graphics are left out on purpose. A document that fails is written again plainly,"
    " with no layout guesses. If that fails too, its filing is quarantined."
)

OVERLAP_METHOD = (
    "Both sides are compared as runs of 13 words, without markup, case, accents or punctuation. A"
    " word of a filing counts if it lies in a run that one page of the reference has too."
)

LIMITS = (
    "Pictures, and so charts and signatures drawn as pictures, are left out.",
    "Headings, indents and styles are inferred from the page, and the audit does not check them.",
    "A filing is its filer's statement on the day of filing. It may be wrong, and an amendment does"
    " not replace the original here.",
    "Filings repeat much legal wording, and come only from those who must file.",
)

PERSONAL_DATA = [
    "## Personal data",
    "Filings are public records, and nothing in them is redacted here. They name officers,"
    " directors, shareholders and signers, with their pay, holdings, trades, ages, addresses and"
    " telephone numbers. Some, mostly older ones, give tax, account or identity numbers. Data"
    " protection law may apply to your use of them.",
]


def address(repository: str | None) -> str:
    """What a reader of the card gives to `load_dataset`, as a literal."""
    return json.dumps(repository or "path/to/this/folder")


def licence(front: Record) -> list[str]:
    chosen = front.get("license_name") or front.get("license")
    names = ", ".join(map(text, chosen if isinstance(chosen, list) else [chosen]))
    terms = (
        f"The publisher offers this dataset under the licence **{names}**."
        if chosen
        else "The publisher has not chosen a licence."
    )
    return ["## Licence", f"{terms} Filers and others may hold rights in the filings themselves."]
