"""What names a filing in a report."""

from filingmill_dedup.reports import Record

_NAMES = ("id", "company", "form_type")
FACT_COLUMNS = [*_NAMES, "filing_date", "documents.list.element.file_name"]


def facts_of(row: Record) -> Record:
    """A bare document's id is a hash, so its file's name is all that tells a person what it is."""
    return {name: row[name] for name in _NAMES} | {
        "filing_date": row["filing_date"] and row["filing_date"].isoformat(),
        "file_name": row["documents"][0]["file_name"] if row["documents"] else None,
    }
