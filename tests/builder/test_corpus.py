"""Real filings pass their audit at the first attempt."""

import pytest

import filingmill


@pytest.mark.parametrize("dialect", ["mmd", "gfm"])
@pytest.mark.parametrize("folder", ["edgar/html", "edgar/tables", "korea/dart", "korea/hwp"])
def test_nothing_is_lost_or_written_plainly(corpus, folder, dialect):
    for path in sorted((corpus / folder).iterdir()):
        if path.suffix != ".json" and (dialect == "mmd" or path.stat().st_size < 500_000):
            audit = filingmill.convert(path, dialect=dialect).audit
            assert (audit.missing, audit.plain) == ((), 0), path.name
