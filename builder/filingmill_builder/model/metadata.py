"""Who filed a filing, as what, and when."""

from dataclasses import dataclass
from datetime import date, datetime


@dataclass(frozen=True, slots=True)
class Filer:
    """A party to a filing. `role` is, for example, `filer`, `issuer` or `reporting owner`."""

    role: str
    name: str | None = None
    cik: str | None = None
    sic: str | None = None


@dataclass(frozen=True, slots=True)
class Metadata:
    """What a filing says of itself. A field that it does not state is None.

    `id` is the accession or receipt number, `source` is `edgar`, `dart` or `other`, and a CIK has
    ten digits. `accepted` carries its time zone.
    """

    id: str | None = None
    source: str | None = None
    form_type: str | None = None
    company: str | None = None
    cik: str | None = None
    sic: str | None = None
    filers: tuple[Filer, ...] = ()
    filing_date: date | None = None
    accepted: datetime | None = None
    period: date | None = None
    url: str | None = None
