"""The tools that an agent is offered, with those that list, read and search one folder."""

import os
import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

from filingmill_bench_core.records import Record

INSTANCE = "/instance"
"""Where a sandbox shows the folder."""

PAGE_CHARACTERS = 16_000
PAGE_FILES = 200
PAGE_HITS = 30
_HIT_CHARACTERS = 400
_TYPES: dict[str, type | tuple[type, ...]] = {"string": str, "integer": int, "array": (list, dict)}


class ToolError(Exception):
    """A call that the model got wrong. It is told, and may try again."""


@dataclass(frozen=True, slots=True)
class Tool:
    """`parameters` are JSON Schemas by name, and `function` takes them as keywords."""

    name: str
    description: str
    parameters: Record
    required: tuple[str, ...]
    function: Callable[..., str]

    def definition(self) -> Record:
        schema = {"type": "object", "properties": self.parameters, "required": list(self.required)}
        return {"name": self.name, "description": self.description, "parameters": schema}

    def call(self, arguments: Record) -> str:
        given = {name: value for name, value in arguments.items() if value is not None}
        if not set(self.required) <= given.keys() <= self.parameters.keys():
            raise ToolError(
                f"{self.name} takes {', '.join(self.parameters)}, "
                f"and needs {', '.join(self.required) or 'none of them'}"
            )
        return self.function(**{name: self._checked(name, given[name]) for name in given})

    def _checked(self, name: str, value: Any) -> Any:
        wanted = self.parameters[name]["type"]
        if wanted == "integer" and str(value).isdecimal() and len(str(value)) < 10:
            return int(value)
        if wanted == "integer" or not isinstance(value, _TYPES[wanted]):
            raise ToolError(f"{name} must be of type {wanted}, and a number must not be negative")
        return value


class Files:
    """Files by name. A model's path is looked up among the names, and never opened as given."""

    def __init__(self, paths: dict[str, Path]) -> None:
        self._paths = paths
        self._texts: dict[str, str] = {}

    @classmethod
    def under(cls, folder: Path) -> Self:
        """The plain files in `folder`. No link is followed."""
        paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
        plain = (path for path in paths if path.is_file() and not path.is_symlink())
        return cls({path.relative_to(folder).as_posix(): path for path in plain})

    def tools(self) -> list[Tool]:
        page = {"type": "integer", "description": "From 1."}
        path = {"type": "string", "description": "A path as `list` gives it."}
        offset = {"type": "integer", "description": "The first character to show, from 0."}
        words = {"type": "string", "description": "Words that must all be in a line, in any case."}
        return [
            Tool("list", "List the files, newest first.", {"page": page}, (), self.listing),
            Tool("read", "Read a page.", {"path": path, "offset": offset}, ("path",), self.read),
            Tool(
                "search",
                "Find lines in one file or in all, newest first, with offsets for `read`.",
                {"query": words, "path": path, "page": page},
                ("query",),
                self.search,
            ),
        ]

    def listing(self, page: int = 1) -> str:
        lines = (f"{name} ({self._paths[name].stat().st_size} bytes)" for name in self._names())
        return _page(lines, page, PAGE_FILES)

    def read(self, path: str, offset: int = 0) -> str:
        text = self.text(path)
        if offset > len(text):
            raise ToolError(f"{path} has only {len(text)} characters")
        end = offset + PAGE_CHARACTERS
        if end >= len(text):
            return f"{text[offset:]}\n[End of file.]"
        end = text.rfind("\n", offset + PAGE_CHARACTERS // 2, end) + 1 or end
        return f"{text[offset:end]}\n[The file has {len(text)} characters. Go on at offset {end}.]"

    def search(self, query: str, path: str = "", page: int = 1) -> str:
        words = query.lower().split()
        if not words:
            raise ToolError("the query is empty")
        folder = tidy(path)
        within = [name for name in self._names() if folder == "." or name.startswith(folder + "/")]
        hits = (hit for name in within or [path] for hit in self._hits(name, words))
        return _page(hits, page, PAGE_HITS)

    def _hits(self, name: str, words: list[str]) -> Iterator[str]:
        """A table's row comes with the offset of the table, where its headers are."""
        offset = table = 0
        for line in self.text(name).split("\n"):
            lowered = line.lower()
            is_row = line.startswith("|")
            if words[0] in lowered and all(word in lowered for word in words):
                start = max(lowered.find(words[0]) - _HIT_CHARACTERS // 2, 0)
                place = f"at {offset + start}" + f", in the table at {table}" * is_row
                yield f"{name} {place}: {line[start : start + _HIT_CHARACTERS]}"
            offset += len(line) + 1
            table = table if is_row else offset

    def _names(self) -> list[str]:
        return sorted(self._paths, reverse=True)

    def text(self, path: str) -> str:
        name = tidy(path)
        if name not in self._paths:
            raise ToolError("there is no such file; `list` shows all that there are")
        if name not in self._texts:
            self._texts[name] = self._paths[name].read_text("utf-8", "replace")
        return self._texts[name]


def tidy(path: str) -> str:
    """Models also name a file as the shell shows it."""
    return posixpath.normpath(path.removeprefix(INSTANCE + "/"))


def _page(lines: Iterator[str], page: int, size: int) -> str:
    page = max(page, 1)
    shown = list(islice(lines, (page - 1) * size, page * size + 1))
    if len(shown) > size:
        shown[size] = f"[More on page {page + 1}.]"
    return "\n".join(shown) or "[Nothing found.]"
