"""What the benchmarks share: the corpus, a clock and the peers' environments."""

import os
import subprocess
import sys
import time
import venv
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).parent.parent


def corpus(folder: str = "") -> Path:
    path = Path(os.environ.get("FILINGMILL_CORPUS", ROOT.parent / "shared" / "corpus")) / folder
    if not path.exists():
        sys.exit(f"no real filings at {path}; set FILINGMILL_CORPUS")
    return path


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time that `work` takes in this process."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def peer_python(name: str, *requirements: str) -> Path:
    """The interpreter of a peer's own environment, made on first use: peers' pins conflict."""
    home = Path(os.environ.get("FILINGMILL_PEERS", ROOT / ".venv-peers")) / name
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    ready = home / "ready"
    if not ready.exists():
        venv.create(home, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *requirements], check=True)
        ready.touch()
    return python


def offline(*command: str | Path) -> list[str | Path]:
    """`command` with no network, where the system can arrange that: some peers call home."""
    return ["unshare", "-rn", *command] if sys.platform == "linux" else list(command)
