"""Install what the tests need into .venv-test, and run them. Arguments go to pytest.

Needs only Python 3.15 or later. A test that needs a program or the corpus skips, saying why,
where that is absent.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv-test"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install() -> None:
    lock, installed = ROOT / "requirements.lock", HOME / "installed.lock"
    if installed.exists() and installed.read_bytes() == lock.read_bytes():
        return
    venv.create(HOME, with_pip=True, clear=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--requirement", lock], check=True)
    editable = ["--no-build-isolation", "--editable", ROOT]
    subprocess.run([*pip, *editable], check=True, env=os.environ | {"FILINGMILL_PURE": "1"})
    if npm := shutil.which("npm"):
        outside_reader = ROOT / "benchmarks" / "outside_reader"
        subprocess.run([npm, "ci", "--silent"], cwd=outside_reader, check=True)
    shutil.copyfile(lock, installed)


def main() -> int:
    install()
    # Many tests start a process, which would otherwise compile every library anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    arguments = sys.argv[1:] or ["--numprocesses", "auto", "--maxprocesses", "8"]
    return subprocess.run([PYTHON, "-m", "pytest", "-q", *arguments], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main())
