"""Where results go: a path for each input, no two alike, none outside the folder."""

import os
import re
import unicodedata

from filingmill_builder.base.errors import SetupError

_LONGEST_NAME = 240
_FORBIDDEN = re.compile(r'[\0-\x1f<>:"|?*\\]' if os.name == "nt" else r"\0")


class ResultPaths:
    """Names count as alike where a file system that ignores case or composition would say so."""

    def __init__(self, folder: str, suffix: str = ".md") -> None:
        try:
            os.makedirs(folder, exist_ok=True)
        except OSError as error:
            raise SetupError(f"{folder}: cannot be made a folder: {error.strerror}") from error
        self._root = folder
        self._suffix = suffix
        self._folders: dict[tuple[str, str], str] = {}
        self._uses: dict[str, int] = {}

    def claim(self, name: str) -> str:
        """`FOLDER/name.md`, or `name~2.md` and so on for a name that has come before."""
        *steps, last = name.split("/")
        folder = self._root
        for step in steps:
            if (folder, step) not in self._folders:
                self._folders[folder, step] = self._free(folder, step, "")
            folder = self._folders[folder, step]
        return self._free(folder, last, self._suffix)

    def _free(self, folder: str, name: str, suffix: str) -> str:
        stem = os.path.join(folder, _storable(name))
        path = stem + suffix
        first = _key(path)
        # An archive's members need a folder, and the archive itself may lie where that would be.
        while _key(path) in self._uses or (not suffix and os.path.isfile(path)):
            self._uses[first] = self._uses.get(first, 1) + 1
            path = f"{stem}~{self._uses[first]}{suffix}"
        self._uses[_key(path)] = 1
        return path


def _key(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _storable(name: str) -> str:
    """`name` as this system can keep it: an archive may hold any characters, and any number."""
    name = _FORBIDDEN.sub("_", name[:_LONGEST_NAME])
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        name = os.fsdecode(name.encode("utf-8", "replace"))
    while len(os.fsencode(name)) > _LONGEST_NAME:
        name = name[:-1]
    return name
