"""The shell tool: each command in a new sandbox, with a scratch folder that carries over."""

from collections.abc import Sequence
from pathlib import Path

from filingmill_builder.base.errors import SetupError
from filingmill_forecast_bench.agents import sandbox
from filingmill_forecast_bench.agents.sandbox import MB, SCRATCH, Bounds, Ended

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
            sandbox.bubblewrap("--shell"),
            *sandbox.confinement(instance, SCRATCH_BYTES),
            *("--unshare-net", "--disable-userns", "--remount-ro", "/proc"),
            *sandbox.sealed(),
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
        sandbox.refuse_exposed(secrets)
        ended = self._ended("true")
        if ended.status:
            said = ended.stderr.decode("utf-8", "replace").strip()
            raise SetupError(f"--shell needs bubblewrap 0.8 or later, and user namespaces: {said}")

    def _ended(self, command: str) -> Ended:
        return sandbox.finish(sandbox.start([*self._command, command]), self._scratch, self._bounds)
