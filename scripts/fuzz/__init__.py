"""Fuzzers of the parsers that we wrote, on atheris: `python -m scripts.fuzz.NAME [SECONDS]`."""

import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import atheris

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "tests" / "support"))


def fuzz(check: Callable[[bytes], None], seeds: Sequence[bytes], words: Sequence[str] = ()) -> None:
    """An input that fails `check` is kept in a temporary folder, whose name is printed."""
    seconds, *options = sys.argv[1:] or ["60"]
    folder = Path(tempfile.mkdtemp(prefix="fuzz-"))
    (folder / "inputs").mkdir()
    for number, seed in enumerate(seeds):
        (folder / "inputs" / str(number)).write_bytes(seed)
    if words:
        (folder / "words").write_text("".join(f'"{word}"\n' for word in words))
        options.append(f"-dict={folder}/words")
    limits = [f"-max_total_time={int(seconds)}", "-timeout=10", "-max_len=4000"]
    places = [f"-artifact_prefix={folder}/", f"{folder}/inputs"]
    atheris.Setup([sys.argv[0], *limits, *options, *places], check)
    atheris.Fuzz()
