"""A form's metadata, from the fields that its description marks as facts."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Final

from filingmill_builder.model.metadata import Filer, Metadata
from filingmill_builder.readers.xml.placing import Field

_DATE: Final = re.compile(r"(\d{4})-(\d\d)-(\d\d)|(\d\d?)[-/](\d\d?)[-/](\d{4})")


class Facts:
    """A fact is `type`, `period`, or a role with `.name` or `.cik`."""

    def __init__(self, values: list[str]) -> None:
        self._values = values
        self._stated: dict[str, str] = {}
        self._parties: list[tuple[str, dict[str, str]]] = []

    @property
    def form_type(self) -> str:
        return self._stated.get("type", "")

    def note(self, fields: Iterable[Field]) -> None:
        for field in fields:
            if field.node.fact:
                role, _, key = field.node.fact.rpartition(".")
                known = self._party(role, key) if role else self._stated
                known.setdefault(key, self._values[field.slots[0][1]])

    def _party(self, role: str, key: str) -> dict[str, str]:
        """The last party in `role`, or a new one. A form states its one filer in several places."""
        for known_role, party in reversed(self._parties):
            if known_role == role:
                if role == "filer" or key not in party:
                    return party
                break
        self._parties.append((role, {}))
        return self._parties[-1][1]

    def metadata(self) -> Metadata:
        filers = [Filer(role, x.get("name"), _cik(x.get("cik", ""))) for role, x in self._parties]
        subjects = [filer for filer in filers if filer.role in ("issuer", "subject company")]
        main = (subjects or filers or [Filer("")])[0]
        return Metadata(
            source="edgar",
            form_type=self.form_type or None,
            company=main.name,
            cik=main.cik,
            filers=tuple(filers),
            period=_date(self._stated.get("period", "")),
        )


def _cik(text: str) -> str | None:
    return text.zfill(10) if text.isascii() and text.isdigit() and len(text) <= 10 else None


def _date(text: str) -> date | None:
    """The SEC's schemas write a date year first or month first."""
    match = _DATE.match(text)
    if match is None:
        return None
    year, month, day = match.group(1, 2, 3) if match[1] else match.group(6, 4, 5)
    try:
        return date(int(year), int(month), int(day))
    except ValueError:
        return None
