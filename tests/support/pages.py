"""Small HTML pages for tests, and their conversion."""

import filingmill

BREAK = '<hr style="page-break-after:always">'
PROSE = (
    "The mill wove more cloth this year than in any year since its looms were first set up. " * 3
)


def convert(html, **options):
    """A page's conversion, which must pass its audit at the first attempt."""
    result = filingmill.convert(f"<html><body>{html}</body></html>".encode(), **options)
    assert (result.audit.missing, result.audit.plain) == ((), 0)
    return result


def markdown(html, **options):
    return convert(html, **options).markdown.rstrip("\n")


def table(*rows):
    """Rows such as `Sales|$|12`. A cell may start with its attributes: `{colspan=2}2024`."""

    def cell(text):
        attributes, _, content = text[1:].partition("}") if text[:1] == "{" else ("", "", text)
        return f"<td {attributes}>{content}</td>"

    body = "".join(f"<tr>{''.join(map(cell, row.split('|')))}</tr>" for row in rows)
    return f"<table>{body}</table>"


def lines(*rows):
    return "\n".join(rows)
