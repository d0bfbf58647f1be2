"""The docs' examples run, and their links lead somewhere.

Blocks marked `sh` and `python` run in order. Those marked `bash` need a service or an install.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
PROGRAMS = {"ocr generate": "chromium", "--model tesseract": "tesseract"}


@each_page
def test_examples(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    command = f'filingmill() {{ {shlex.quote(sys.executable)} -m filingmill "$@"; }}\n'
    for language, code in re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page.read_text("utf-8")):
        for program in ["sh", *(name for words, name in PROGRAMS.items() if words in code)]:
            if not shutil.which(program):
                pytest.skip(f"needs {program}")
        words = ["sh", "-ec", command + code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, f"{code}\n{done.stderr.decode()}"


@each_page
def test_links(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [title.lower().replace(" ", "-") for title in titles]
