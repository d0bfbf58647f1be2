import datetime

import pytest
from datasets_made import make_dataset, row
from hub_client import hub_and_client


@pytest.fixture(scope="session")
def _hub_and_client(tmp_path_factory):
    with hub_and_client(tmp_path_factory.mktemp("hub")) as both:
        yield both


@pytest.fixture
def hub(_hub_and_client):
    _hub_and_client[0].reset()
    return _hub_and_client[0]


@pytest.fixture
def client(_hub_and_client, hub):
    return _hub_and_client[1]


@pytest.fixture(scope="session")
def _xet_hub_and_client(tmp_path_factory):
    with hub_and_client(tmp_path_factory.mktemp("xet"), xet=True) as both:
        yield both


@pytest.fixture
def xet_hub(_xet_hub_and_client):
    """A Hub, and a client that uploads through Xet as it does by default."""
    _xet_hub_and_client[0].reset()
    return _xet_hub_and_client


@pytest.fixture
def filings():
    return [
        row(
            f"0000000001-{year % 100}-00000{number}",
            f"Harbor Mills made {number} looms in {year}. " * 40 * number,
            form_type=form,
            company="Harbor Mills Inc",
            filing_date=datetime.date(year, 3, number),
        )
        for year in (2022, 2023, 2024)
        for number, form in ((1, "10-K"), (4, "8-K"))
    ]


@pytest.fixture
def folder(tmp_path, filings):
    make_dataset(tmp_path / "dataset", filings, {"quarantined": 2, "failed": 1})
    return tmp_path / "dataset"


@pytest.fixture
def rebuild(folder):
    """Give the dataset other rows, as a later build does."""

    def again(rows):
        for shard in folder.glob("data/*/*/*.parquet"):
            shard.unlink()
        return make_dataset(folder, rows)

    return again
