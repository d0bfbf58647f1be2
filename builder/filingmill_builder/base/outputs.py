"""The check of every `-o`, made before any work: a result never takes the place of an input."""

import os
from collections.abc import Iterable

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import StrPath

_SEPARATORS = (os.sep, "/")


def output_folder(output: StrPath) -> str:
    """Return `output` if it is a folder or can become one. Nothing is made yet."""
    place = os.fspath(output)
    if not place:
        raise SetupError("the name of the output is empty")
    nearest = os.path.abspath(place)
    while not os.path.lexists(nearest) and nearest != os.path.dirname(nearest):
        nearest = os.path.dirname(nearest)
    if "://" not in place and not os.path.isdir(nearest):
        if nearest == os.path.abspath(place):
            raise SetupError(f"{place} is a file: name a folder for the results")
        raise SetupError(f"{place} cannot be made a folder, because {nearest} is a file")
    return place


def output_file(
    output: StrPath,
    inputs: StrPath | Iterable[StrPath],
    default_name: str,
    openings: tuple[bytes, ...] = (),
) -> str:
    """Return the file to write: `output` or, if that is a folder or ends in `/`, one inside it.

    An input is never overwritten. A file that is there is replaced only if it is empty or starts
    with one of `openings`, as this command's earlier result would. With no `openings`, any file
    is replaced unless it lies in an input folder.
    """
    path = os.fspath(output)
    if not path or path.endswith(_SEPARATORS) or os.path.isdir(path):
        path = os.path.join(output_folder(path), default_name)
    output_folder(os.path.dirname(path) or ".")
    if not os.path.exists(path):
        return path
    if not os.path.isfile(path):
        raise SetupError(f"{path} is not a regular file: name another, or leave out -o")
    listed = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    places = [place for place in listed if os.path.exists(place)]
    if any(os.path.samefile(place, path) for place in places):
        raise SetupError(f"{path} is an input, and would be overwritten: name another file")
    with open(path, "rb") as file:
        head = file.read(max(map(len, openings), default=1))
    if not head or head.startswith(openings):
        return path
    if any(_lies_in(path, place) for place in places):
        raise SetupError(f"{path} is among the inputs, and would be overwritten: name another file")
    if openings:
        raise SetupError(f"{path} is no earlier result of this command: delete it, or name another")
    return path


def _lies_in(path: str, folder: StrPath) -> bool:
    return os.path.realpath(path).startswith(os.path.join(os.path.realpath(folder), ""))
