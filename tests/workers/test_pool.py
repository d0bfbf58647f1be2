import itertools
import os
import time

import pytest

from filingmill_builder.base.errors import InputError, ServiceError, SetupError
from filingmill_builder.workers import Failure, Limits, Pool


def test_results_keep_their_order_and_what_tasks_print_does_no_harm():
    with Pool(2) as pool:
        numbers = list(pool.map(abs, range(-3000, 0), size=lambda _: 1, ordered=True))
        assert numbers == [(n, -n) for n in range(-3000, 0)]
        assert list(pool.map(print, ["noise"])) == [("noise", None)]


def test_items_are_drawn_only_a_little_ahead():
    endless = itertools.count()
    with Pool(1) as pool:
        next(pool.map(abs, endless))
    assert next(endless) < 10


def test_a_crash_in_a_batch_fails_alone():
    tasks = ["1"] * 30 + ["__import__('os')._exit(3)"] + ["1"] * 30
    with Pool(1) as pool:
        results = [result for _, result in pool.map(eval, tasks, size=len, ordered=True)]
    assert results == [1] * 30 + [Failure("crashed its worker (exit status 3)")] + [1] * 30


def test_a_worker_that_is_killed_once_costs_nothing(tmp_path):
    mark = str(tmp_path / "mark")
    task = f"import os\nif not os.path.exists({mark!r}): os.mkdir({mark!r}); os._exit(9)"
    with Pool(1) as pool:
        assert list(pool.map(exec, [task])) == [(task, None)]
    assert os.path.exists(mark)


def test_a_task_that_holds_the_interpreter_is_stopped():
    with Pool(1, Limits(seconds=0.3)) as pool:
        [(_, result)] = pool.map(eval, ["__import__('re').match('(a+)+b', 'a' * 99)"])
    assert result == Failure("took longer than the limit of 0.3 seconds")


def test_errors_keep_their_kind():
    def raising(kind):
        return f"from {kind.__module__} import {kind.__name__} as Error; raise Error('why')"

    with Pool(1) as pool:
        tasks = map(raising, (InputError, ServiceError, KeyError))
        assert [result for _, result in pool.map(exec, tasks, ordered=True)] == [
            Failure("why"),
            Failure("why", passing=True),
            Failure("met a fault in filingmill: KeyError: 'why'"),
        ]
        with pytest.raises(SetupError, match="why"):
            list(pool.map(exec, [raising(SetupError)]))


def test_leaving_the_pool_ends_the_tasks_in_hand():
    began = time.monotonic()
    with Pool(2) as pool:
        assert next(pool.map(time.sleep, [600, 0, 600])) == (0, None)
    assert time.monotonic() - began < 300
