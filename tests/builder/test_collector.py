import gc

import pytest

import filingmill

PAGE = b"<html><table>" + b"<tr><td>Sales</td><td>1,204</td></tr>" * 3000 + b"</table></html>"


def test_a_conversion_leaves_no_cycles_and_the_collector_on():
    filingmill.convert(PAGE)
    gc.collect()
    filingmill.convert(PAGE)
    assert gc.isenabled()
    assert gc.collect() < 100


def test_the_collector_is_on_after_an_error():
    with pytest.raises(filingmill.InputError):
        filingmill.convert(b"<html><table><tr>" + b"<td>1</td>" * 30_000)
    assert gc.isenabled()


def test_a_collector_that_was_off_stays_off():
    gc.disable()
    try:
        filingmill.convert(PAGE)
        assert not gc.isenabled()
    finally:
        gc.enable()
