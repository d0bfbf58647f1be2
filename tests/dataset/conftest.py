import itertools
import os
import time
from dataclasses import replace
from functools import partialmethod
from pathlib import Path

import pytest

import filingmill
from filingmill_builder.dataset.build import rows
from filingmill_builder.dataset.store import Store
from filingmill_builder.workers import Pool
from filingmill_builder.workers.serving import run_batch


@pytest.fixture
def converted(monkeypatch):
    """The names that are converted. Workers' tasks run in this process, which is much quicker."""
    names = []
    convert_body = rows.convert_body

    def convert(body, name, *rest):
        names.append(name)
        conversion = convert_body(body, name, *rest)
        if b"LOSSY" in body.read() and "MENDED" not in os.environ:
            return replace(conversion, audit=replace(conversion.audit, missing=("the word LOSSY",)))
        return conversion

    def run_here(self, function, items, *_):
        return ((item, run_batch(function, [item])[0]) for item in items)

    monkeypatch.setattr(rows, "convert_body", convert)
    monkeypatch.setattr(Pool, "map", run_here)
    monkeypatch.setattr(Pool, "warm_up", lambda *_: None)
    monkeypatch.setattr(os, "fsync", lambda _: None)
    return names


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def build(converted, out):
    def run(inputs, output=out, **settings):
        converted.clear()
        return filingmill.build(inputs, output, progress=False, **settings)

    return run


@pytest.fixture
def gate(monkeypatch, tmp_path):
    """Real workers crash, hang or swell where a filing says so, or WAIT until this file is made."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "faults"), prepend=os.pathsep)
    monkeypatch.setenv("GATE", str(tmp_path / "gate"))
    yield tmp_path / "gate"
    (tmp_path / "gate").touch()


@pytest.fixture(scope="session")
def eventually():
    def wait(condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.02)
        return result

    return wait


@pytest.fixture
def load(tmp_path):
    """Opens a dataset as its users do."""
    datasets = pytest.importorskip("datasets")
    return lambda path: datasets.load_dataset(str(path), cache_dir=str(tmp_path / "cache"))["train"]


class Killed(BaseException):
    pass


@pytest.fixture
def killed_at(monkeypatch):
    """Runs a job whose changes to a dataset fail from `step` on. Tells whether it got so far."""
    originals = {kind: getattr(Store, kind) for kind in ("write", "put", "remove")}

    def run(step, job, error=Killed, kinds=tuple(originals)):
        steps = itertools.count()

        def attempt(store, kind, *arguments):
            for each in [(path,) for path in arguments] if kind == "remove" else [arguments]:
                if next(steps) >= step:
                    raise error
                originals[kind](store, *each)

        with monkeypatch.context() as patch:
            for kind in kinds:
                patch.setattr(Store, kind, partialmethod(attempt, kind))
            try:
                job()
            except Killed:
                return True
        return False

    return run
