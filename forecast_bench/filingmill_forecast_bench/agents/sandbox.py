"""Running a program or a shell inside bubblewrap, with bounded time, memory and output."""

import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

lazy import psutil

from filingmill_builder.base.errors import SetupError
from filingmill_forecast_bench.agents.tools import INSTANCE

MB = 1 << 20
SCRATCH = "/scratch"
SYSTEM_PATH = "/usr/bin:/bin"

# Not all of /usr: people keep their work in /usr/src and /usr/local.
_SYSTEM = ("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/bin", "/lib", "/lib64")
_SYSTEM_FILES = ("/etc/alternatives", "/etc/ld.so.cache")
_WATCH_SECONDS = 0.05


@dataclass(frozen=True, slots=True)
class Bounds:
    """`memory` is for all processes together, and `output` for each of their two streams."""

    seconds: float
    memory: int
    processes: int
    output: int


@dataclass(frozen=True, slots=True)
class Ended:
    """How a program ended. `stopped` names the bound that it passed, if any."""

    status: int
    stdout: bytes
    stderr: bytes
    stopped: str


def bubblewrap(feature: str) -> str:
    """The program's path. Nothing that needs it is ever run without it."""
    path = shutil.which("bwrap")
    if path is None:
        raise SetupError(
            f"{feature} runs only inside bubblewrap, which is missing: on Linux, install it "
            "(apt install bubblewrap); the file tools work without it"
        )
    return path


def refuse_exposed(secrets: Sequence[Path], mounted: Sequence[Path] = ()) -> None:
    """Stop if a set or a run lies in a folder that the sandbox shows."""
    for secret in secrets:
        for shown in (*map(Path, _SYSTEM + _SYSTEM_FILES), *mounted):
            if secret.resolve().is_relative_to(shown.resolve()):
                raise SetupError(f"{secret}: lies in {shown}, which the sandbox can read: move it")


def confinement(instance: Path, scratch_bytes: int) -> list[str]:
    """Options for a world of system programs, the instance and a scratch folder, and no more.

    They leave out the network's namespace, and more may be mounted before `sealed` ends them.
    """
    options = ["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts"]
    options += ["--unshare-cgroup-try", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL"]
    options += ["--hostname", "sandbox", "--new-session", "--die-with-parent", "--clearenv"]
    for path in _SYSTEM + _SYSTEM_FILES:
        if os.path.islink(path):
            options += ["--symlink", os.readlink(path), path]
        else:
            options += ["--ro-bind-try", path, path]
    # Where the user is root, the kernel's settings would be open to the sandbox's user too.
    options += ["--proc", "/proc", "--ro-bind", "/proc/sys", "/proc/sys"]
    options += ["--dev", "/dev", "--ro-bind", str(instance), INSTANCE]
    options += ["--size", str(scratch_bytes), "--tmpfs", SCRATCH, "--symlink", SCRATCH, "/tmp"]
    for name, value in {"PATH": SYSTEM_PATH, "HOME": SCRATCH, "LANG": "C.UTF-8"}.items():
        options += ["--setenv", name, value]
    return options


def sealed() -> list[str]:
    """The last options. The root and /dev are in memory too, and would take files of any size."""
    return ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", INSTANCE, "--"]


def start(command: Sequence[str], keep: Sequence[int] = ()) -> subprocess.Popen[bytes]:
    # No environment, since a sandbox may read bubblewrap's own in /proc.
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env={}, pass_fds=keep)


def finish(process: subprocess.Popen[bytes], given: bytes, bounds: Bounds) -> Ended:
    """Feed a started sandbox and wait for it. Its processes all end when bubblewrap does."""
    stdin, *streams = cast(list[IO[bytes]], [process.stdin, process.stdout, process.stderr])
    with ThreadPoolExecutor(3) as threads:
        threads.submit(_feed, stdin, given)
        outputs = [threads.submit(_drain, stream, bounds.output) for stream in streams]
        try:
            stopped = _watch(process, bounds)
        finally:
            process.kill()
    return Ended(process.wait(), outputs[0].result(), outputs[1].result(), stopped)


def _feed(stream: IO[bytes], data: bytes) -> None:
    with suppress(BrokenPipeError), stream:
        stream.write(data)


def _drain(stream: IO[bytes], most: int) -> bytes:
    with stream:
        return stream.read(most)


def _watch(process: subprocess.Popen[bytes], bounds: Bounds) -> str:
    """The kernel's limits hold for each process alone, and none holds root to a number of them."""
    deadline = time.monotonic() + bounds.seconds
    root = psutil.Process(process.pid)
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_WATCH_SECONDS)
            return ""
        if time.monotonic() > deadline:
            return "time"
        members = root.children(recursive=True)
        if len(members) > bounds.processes:
            return "processes"
        if sum(map(_memory, members)) > bounds.memory:
            return "memory"


def _memory(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0


SCRATCH_BYTES = 32 * MB
OUTPUT_BYTES = 20_000
BOUNDS = Bounds(seconds=30, memory=1024 * MB, processes=64, output=2 * SCRATCH_BYTES)
_LONGEST_COMMAND = 30_000

# The scratch folder is in memory, which bounds it. Between commands it is a tar archive that comes
# in on standard input and leaves on standard output, and that the host never opens.
_WRAPPER = f"""
ulimit -v {BOUNDS.memory // 1024} -u {4 * BOUNDS.processes} -c 0
tar -xf - -C {SCRATCH} 2>/dev/null
bash -c "$1" </dev/null 2>&1 | head -c {OUTPUT_BYTES + 1} >&2
status=${{PIPESTATUS[0]}}
tar -cSf - -C {SCRATCH} . 2>/dev/null
exit $status
"""


class Shell:
    """A shell that sees one instance."""

    def __init__(self, instance: Path, bounds: Bounds = BOUNDS) -> None:
        self._bounds = bounds
        self._scratch = b""
        self._command = [
            bubblewrap("--shell"),
            *confinement(instance, SCRATCH_BYTES),
            *("--unshare-net", "--disable-userns", "--remount-ro", "/proc"),
            *sealed(),
            *("bash", "-c", _WRAPPER, "shell"),
        ]

    def run(self, command: str) -> str:
        """What the command printed, then how it ended unless that was well."""
        if "\0" in command or len(command) > _LONGEST_COMMAND:
            return f"[A command has at most {_LONGEST_COMMAND} characters, and no NUL.]"
        ended = self._ended(command.encode("utf-8", "replace").decode("utf-8"))
        text = ended.stderr[:OUTPUT_BYTES].decode("utf-8", "replace")
        if ended.stopped:
            return f"{text}\n[Stopped at the limit on {ended.stopped}.]"
        self._scratch = ended.stdout
        if len(ended.stderr) > OUTPUT_BYTES:
            return f"{text}\n[Output cut at {OUTPUT_BYTES} bytes.]"
        return f"{text}\n[Exit status {ended.status}.]" if ended.status else text or "[No output.]"

    def check(self, secrets: Sequence[Path]) -> None:
        """Stop unless the sandbox works here and hides the folders `secrets`."""
        refuse_exposed(secrets)
        ended = self._ended("true")
        if ended.status:
            said = ended.stderr.decode("utf-8", "replace").strip()
            raise SetupError(f"--shell needs bubblewrap 0.8 or later, and user namespaces: {said}")

    def _ended(self, command: str) -> Ended:
        return finish(start([*self._command, command]), self._scratch, self._bounds)
