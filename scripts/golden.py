"""Golden outputs: `python -m scripts.golden [--renew] [CORPUS_FOLDER...]` shows what moved.

The repository keeps the Markdown of each example and fixture, and a hash for each corpus file.
The corpus's Markdown may not be committed, so a copy in `.golden/` supplies its differences.
"""

import argparse
import difflib
import hashlib
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import filingmill

ROOT = Path(__file__).resolve().parent.parent
GOLDEN = ROOT / "tests" / "golden"
HASHES = GOLDEN / "corpus.sha256"
COPIES = ROOT / ".golden"
CORPUS = Path(os.environ.get("FILINGMILL_CORPUS", ROOT.parent / "shared" / "corpus"))
_NO_FILINGS = ("c4/", "edgar/index/", "edgar/corrections/")
_NOTES = (".json", ".tsv", ".md", ".xsd", "-str.xml", "-reg.xml")


def output_of(path: Path) -> str:
    """The Markdown, followed by any fault, so that a new refusal or loss shows as a change."""
    try:
        filing = filingmill.convert(path)
    except filingmill.InputError as error:
        return f"<!-- refused: {str(error).removeprefix(f'{path}: ')} -->\n"
    faults = [] if filing.audit.passed else ["failed its audit"]
    faults += ["fell back"] if filing.audit.plain else []
    return filing.markdown + "".join(f"<!-- {fault} -->\n" for fault in faults)


def own_files() -> dict[Path, Path]:
    """Each example and fixture, with the file that keeps its Markdown."""
    return {
        path: GOLDEN / f"{path.relative_to(folder.parent)}.md"
        for folder in (ROOT / "examples", ROOT / "tests" / "fixtures")
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not path.name.endswith(_NOTES)
    }


def corpus_files() -> list[str]:
    names = (path.relative_to(CORPUS).as_posix() for path in CORPUS.rglob("*") if path.is_file())
    return sorted(x for x in names if not x.startswith(_NO_FILINGS) and not x.endswith(_NOTES))


def hash_of(markdown: str) -> str:
    return hashlib.sha256(markdown.encode()).hexdigest()[:16]


def stored_hashes() -> dict[str, str]:
    lines = HASHES.read_text("utf-8").splitlines() if HASHES.exists() else []
    return {name: digest for digest, name in (line.split("  ", 1) for line in lines)}


def _compare(name: str, kept: Path, new: str, renew: bool) -> bool:
    """Print how `new` differs from the file `kept`, and say whether it does."""
    old = kept.read_bytes().decode() if kept.exists() else None
    if old == new:
        return False
    if old is None:
        print(f"new: {name}")
    else:
        lines = difflib.unified_diff(old.split("\n"), new.split("\n"), name, name, n=0, lineterm="")
        print(*lines, sep="\n")
    if renew:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(new.encode())
    return True


def _check_own(renew: bool) -> int:
    files = own_files()
    for stale in set(GOLDEN.rglob("*.md")) - set(files.values()) if renew else ():
        stale.unlink()
    return sum(_compare(path.name, kept, output_of(path), renew) for path, kept in files.items())


def _check_corpus(folders: list[str], renew: bool) -> int:
    names = [name for name in corpus_files() if name.startswith(tuple(folders) or "")]
    hashes, moved = stored_hashes(), 0
    with ProcessPoolExecutor() as pool:
        outputs = pool.map(output_of, [CORPUS / name for name in names])
        for name, markdown in zip(names, outputs, strict=True):
            copy, digest = COPIES / f"{name}.md", hash_of(markdown)
            if digest != hashes.get(name):
                moved += 1
                hashes[name] = digest
                _compare(name, copy, markdown, renew)
            else:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(markdown.encode())
    if renew and names:
        lines = (f"{hashes[name]}  {name}\n" for name in corpus_files() if name in hashes)
        HASHES.write_bytes("".join(lines).encode())
    return moved


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", help="the parts of the corpus to convert")
    parser.add_argument("--renew", action="store_true", help="keep the new outputs")
    parser.add_argument("--no-corpus", action="store_true", help="only examples and fixtures")
    asked = parser.parse_args()
    moved = _check_own(asked.renew)
    if not asked.no_corpus:
        moved += _check_corpus(asked.folders, asked.renew)
    print(f"{moved} outputs moved" + (", and are renewed" if asked.renew else ""), file=sys.stderr)
    return int(moved > 0 and not asked.renew)


if __name__ == "__main__":
    sys.exit(main())
