"""The one detector of headings. Each language has its own signs of a title."""

from typing import Final

from filingmill_builder.layout.draft import KOREAN, Draft
from filingmill_builder.layout.fixed_width import close_fences, offer_titles
from filingmill_builder.layout.korean.titles import korean_titles
from filingmill_builder.layout.titles import english_titles
from filingmill_builder.model.blocks import BOLD, Block, Heading, Paragraph, Run
from filingmill_builder.model.runs import on_one_line

_DEEPEST: Final = 6


def find_headings(draft: Draft) -> None:
    offers = offer_titles(draft.blocks)
    levels = korean_titles(draft) if draft.language == KOREAN else english_titles(draft)
    for index, level in levels.items():
        draft.blocks[index] = _heading(draft.blocks[index], min(level, _DEEPEST))
    draft.blocks = close_fences(draft.blocks, offers)


def _heading(title: Block, level: int) -> Heading:
    assert isinstance(title, Paragraph | Heading)
    marker = [Run(title.marker + " ")] if isinstance(title, Paragraph) and title.marker else []
    runs = [Run(run.text, run.style & ~BOLD, run.link) for run in on_one_line(title.runs)]
    heading = Heading(level, marker + runs)
    heading.take_place_of(title)
    return heading
