import json
import shutil
from contextlib import ExitStack

import pytest
from model_server import ModelServer

from filingmill import forecast

KEY = "sk-made-up-for-this-test"


@pytest.fixture(scope="session")
def example_set(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("forecast") / "set"
    forecast.generate(examples / "history", folder, workers=1)
    return folder


@pytest.fixture
def a_set(example_set, tmp_path):
    """A copy of the examples' set, for a test to change."""
    return shutil.copytree(example_set, tmp_path / "set")


@pytest.fixture(scope="session")
def lines():
    return lambda path: [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.fixture(scope="session")
def truths(example_set, lines):
    return {line["id"]: line["answer"] for line in lines(example_set / "answers.jsonl")}


@pytest.fixture
def serve(monkeypatch):
    """Start a scripted model on loopback, and point the SDK at it."""
    with ExitStack() as stack:

        def start(handler):
            server = stack.enter_context(ModelServer(handler))
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            monkeypatch.setenv("OPENAI_API_KEY", KEY)
            server.key = KEY
            return server

        yield start


@pytest.fixture(scope="session")
def bubblewrap():
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")
