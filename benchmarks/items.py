"""Whether Item 7 of each 10-K and Part I Item 2 of each 10-Q is found whole, beside the peers.

python -m benchmarks.items [FOLDER]

The truth is the source's text from the Item's last title to the next Item's. A section is right
if it has 90% of those words, and 90% of its own words are among them.
"""

import html
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import filingmill
from benchmarks.common import corpus, offline, peer_python

_FINDERS = {
    "edgartools": """
from edgar import Filing
def find(path, form, document):
    filing = Filing.from_sgml(path)
    filing.html = lambda: document  # or it would ask the SEC for a document that is not HTML
    return filing.obj()["Item 7" if form == "10-K" else "Part I, Item 2"]
""",
    "sec2md": """
import sec2md
def find(path, form, document):
    pages = sec2md.convert_to_markdown(document, return_pages=True)
    item = sec2md.Item10K.MD_AND_A if form == "10-K" else sec2md.Item10Q.MD_AND_A_P1
    section = sec2md.get_section(sec2md.extract_sections(pages, form), item, form)
    return section and section.markdown()
""",
}
_DRIVER = """
import json, sys
found = []
for task in json.load(sys.stdin):
    try:
        found.append(str(find(*task) or ""))
    except Exception as error:
        found.append(f"{type(error).__name__}: {error}"[:100])
json.dump(found, open("result.json", "w"))
"""
_MAIN = re.compile(r"<TYPE>(10-[KQ]).*?<TEXT>(.*?)</TEXT>", re.S)
_TITLE = r"(?im)^\W*item\s+{}\W+management\W?s?\s+discussion"
_NEXT = {
    "10-K": re.compile(r"(?im)^\W*item\s+(?:7\W*a\W+\w|8\W+financial)"),
    "10-Q": re.compile(r"(?im)^\W*(?:item\s+[34]\W+(?:quant|controls)|part\s+ii\W+other)"),
}
_AGREEMENT = 0.9

type Task = tuple[str, str, str]
"""A submission's path, its form and its main document."""


def truth(form: str, document: str) -> str:
    text = re.sub(r"(?i)</(?:p|div|tr)>", "\n", document)
    text = html.unescape(re.sub(r"<[^<>]*>", " ", text))
    *_, title = re.finditer(_TITLE.format(7 if form == "10-K" else 2), text)
    following = _NEXT[form].search(text, title.end())
    assert following is not None
    return text[title.start() : following.start()]


def is_right(found: str, wanted: str) -> bool:
    found = re.sub(r"&emsp;|<[^<>\n]{1,8}>", " ", found)
    ours, theirs = (Counter(re.findall(r"[a-z]{3,}", text.lower())) for text in (found, wanted))
    return (ours & theirs).total() >= _AGREEMENT * max(ours.total(), theirs.total())


def our_section(path: str, form: str) -> str:
    """The Item's section, even where it only points to an exhibit, as the peers give it."""
    item = "7" if form == "10-K" else "2"
    for section in filingmill.convert(path).all_sections:
        if section.document == 0 and section.item == item and (item == "7" or section.part == "I"):
            return section.text
    return ""


def peer_sections(name: str, tasks: list[Task]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        command = offline(peer_python(name, name), "-c", _FINDERS[name] + _DRIVER)
        subprocess.run(command, input=json.dumps(tasks).encode(), check=True, cwd=folder)
        found: list[str] = json.loads(Path(folder, "result.json").read_text("utf-8"))
    return found


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else corpus("edgar/long-history")
    tasks: list[Task] = []
    for path in sorted(folder.resolve().iterdir()):
        if document := _MAIN.search(path.read_text("utf-8", "replace")):
            tasks.append((str(path), document[1], document[2]))
    wanted = [truth(form, document) for _, form, document in tasks]
    kinds = [
        f"{form} {'HTML' if re.search('(?i)<html', document) else 'typed'}"
        for _, form, document in tasks
    ]
    results = {"filingmill": [our_section(path, form) for path, form, _ in tasks]}
    results |= {name: peer_sections(name, tasks) for name in _FINDERS}
    for name, sections in results.items():
        marks = list(map(is_right, sections, wanted, strict=True))
        right = Counter(kind for kind, mark in zip(kinds, marks, strict=True) if mark)
        counts = [f"{kind} {right[kind]}/{count}" for kind, count in Counter(kinds).items()]
        print(f"{name}: {right.total()}/{len(tasks)} ({', '.join(sorted(counts))})")
        for task, mark, section in zip(tasks, marks, sections, strict=True):
            if not mark:
                print(f"    {Path(task[0]).name}: {len(section):,} characters, {section[:70]!r}")


if __name__ == "__main__":
    main()
