"""Random markup against what Chromium draws. `benchmarks.html_browser` is the long version."""

import shutil
from random import Random

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.html_browser import COMPARISONS


@pytest.fixture(scope="module")
def page():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program).new_page(offline=True)


@pytest.mark.parametrize("name", COMPARISONS)
def test_we_write_what_chromium_draws(page, name):
    results = list(COMPARISONS[name](page, Random(3)))
    assert results
    assert [result for result in results if result[1] != result[2]] == []
