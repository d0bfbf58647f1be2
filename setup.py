"""Compiles the hot modules with mypyc. Without a C compiler the same source runs as it is."""

import gc
import os
import shlex
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from glob import glob
from pathlib import Path

from setuptools import setup
from setuptools.command.build_ext import build_ext

PACKAGE = "builder/filingmill_builder"
HOT = [
    "base/characters.py",
    "base/symbol_fonts.py",
    "model/blocks.py",
    "model/grid.py",
    "model/numbers.py",
    "model/wording.py",
    "model/runs.py",
    "parse/html/[a-z]*.py",
    "parse/hancom.py",
    "parse/unpacking.py",
    "parse/hwp/[bnrtvx]*.py",
    "audit/alignment.py",
    "audit/c[a-z]*.py",
    "audit/furniture.py",
    "audit/html*.py",
    "audit/inner_tables.py",
    "audit/matching.py",
    "audit/neighbours.py",
    "audit/place*.py",
    "audit/recovery.py",
    "audit/text.py",
    "audit/korean.py",
    "audit/filled_spans.py",
    "audit/pdf*.py",
    "audit/witness.py",
    "figures/[c-dkprs]*.py",
    "figures/timing.py",
    "geometry/[a-z]*.py",
    "layout/[a-z]*.py",
    "layout/fixed_width/[a-z]*.py",
    "layout/korean/[a-z]*.py",
    "layout/tables/[a-z]*.py",
    "readback/plain.py",
    "readers/html/[a-z]*.py",
    "readers/dart_xml.py",
    "readers/hwp.py",
    "readers/korean.py",
    "retrieval/measure/scoring.py",
    "writers/[a-z]*.py",
]


def has_compiler():
    """Ask first, since translating to C for nothing would take a minute."""
    if os.name == "nt":
        return True
    command = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc"
    try:
        asked = subprocess.run([*shlex.split(command), "--version"], capture_output=True)
    except OSError:
        return False
    return asked.returncode == 0


def extensions():
    if os.environ.get("FILINGMILL_PURE") or not has_compiler():
        return []
    from mypyc.build import mypycify

    gc.disable()  # the compiler makes millions of objects, and keeps nearly all of them
    paths = sorted(path for pattern in HOT for path in glob(f"{PACKAGE}/{pattern}"))
    flags = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    modules = mypycify(
        [*flags, *paths],
        group_name="filingmill_builder.hot",
        multi_file=True,
        opt_level=os.environ.get("MYPYC_OPT_LEVEL", "2"),
        debug_level="0",
    )
    for module in modules:
        module.optional = True
        module.include_dirs = [*module.include_dirs, "build/filingmill_builder"]
        if os.name != "nt":  # calls within the library then need no lookup
            module.extra_compile_args = [*module.extra_compile_args, "-fvisibility=hidden"]
    gc.freeze()
    return modules


class BuildOnAllCores(build_ext):
    """setuptools compiles the files of one library in turn, and nearly all of ours are in one."""

    def finalize_options(self):
        super().finalize_options()
        self.parallel = self.parallel or os.process_cpu_count()

    def build_extensions(self):
        compile_files = self.compiler.compile

        def compile_each(sources, **options):
            with ThreadPoolExecutor(self.parallel) as pool:
                objects = pool.map(lambda source: compile_files([source], **options), sources)
                return [name for names in objects for name in names]

        self.compiler.compile = compile_each
        super().build_extensions()
        # One compiled module cannot be imported without the others.
        built = [Path(self.get_ext_fullpath(each.name)) for each in self.extensions]
        if not all(path.exists() for path in built):
            for path in built:
                path.unlink(missing_ok=True)


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildOnAllCores})
