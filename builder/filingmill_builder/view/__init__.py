"""One self-contained page with a filing's source and its conversion side by side."""

import os
from dataclasses import dataclass
from pathlib import Path

from filingmill_builder.base import limits
from filingmill_builder.base.files import write_bytes
from filingmill_builder.base.outputs import output_file
from filingmill_builder.convert import read_filing
from filingmill_builder.convert.result import Filing
from filingmill_builder.inputs import Input
from filingmill_builder.model.reading import Options
from filingmill_builder.view.page import page_html

_OPENING = b"<!DOCTYPE html>\n<html lang="


@dataclass(frozen=True, slots=True)
class View:
    """The page at `path`, which shows `conversion`."""

    path: Path
    conversion: Filing


def write_view(found: Input, output: str | os.PathLike[str] | None, options: Options) -> View:
    name = found.name.rpartition("/")[2] or "filing"
    path = Path(output_file(output or ".", [found.location], f"{name}.view.html", (_OPENING,)))
    with found.open() as body:
        limits.check_size(len(body), limits.VIEW_BYTES)
        filing = read_filing(body, found.name, options)
        conversion = filing.conversion()
        page = page_html(name, filing, conversion)
    write_bytes(path, page.encode("utf-8", "replace"), durable=False)
    return View(path, conversion)
