"""Compiles the hot modules with mypyc. Without a C compiler the same source runs as it is."""

import os
from glob import glob

from setuptools import setup

HOT = [
    "builder/characters.py",
    "builder/html_tree.py",
    "builder/model.py",
    "builder/audit/claims.py",
    "builder/audit/compare.py",
    "builder/audit/html*.py",
    "builder/audit/hwp*.py",
    "builder/audit/korean.py",
    "builder/audit/rows.py",
    "builder/audit/witness.py",
    "builder/audit/words.py",
    "builder/audit/written.py",
    "builder/layout/[a-z]*.py",
    "builder/markdown/escaping.py",
    "builder/markdown/grids.py",
    "builder/markdown/inline.py",
    "builder/markdown/plain.py",
    "builder/markdown/writer.py",
    "builder/measure/scoring.py",
    "builder/readers/html/[a-z]*.py",
    "builder/readers/hwp/[a-z]*.py",
    "builder/readers/korean/[a-z]*.py",
]


def extensions():
    if os.environ.get("FILINGMILL_PURE"):
        return []
    from mypyc.build import mypycify

    paths = sorted(path for pattern in HOT for path in glob(pattern))
    flags = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    modules = mypycify([*flags, *paths], group_name="builder.hot", opt_level="2", debug_level="0")
    for module in modules:
        module.optional = True
    return modules


setup(ext_modules=extensions())
