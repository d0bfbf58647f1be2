"""The one detector of headings. Each language has its own signs of a title."""

from filingmill_builder.layout.draft import KOREAN, Draft
from filingmill_builder.layout.fixed_width import close_fences, offer_titles
from filingmill_builder.layout.korean.titles import korean_titles, number_notes
from filingmill_builder.layout.outline import set_levels
from filingmill_builder.layout.titles import english_titles
from filingmill_builder.model.blocks import BOLD, Block, Heading, Paragraph, Run
from filingmill_builder.model.runs import on_one_line


def find_headings(draft: Draft) -> None:
    offers = offer_titles(draft.blocks)
    blocks = draft.blocks
    if draft.language == KOREAN:
        for index, level in korean_titles(draft).items():
            blocks[index] = _heading(blocks[index], level)
        number_notes(blocks)
    else:
        for title in set_levels(english_titles(blocks)):
            heading = blocks[title.index] = _heading(title.paragraph, title.level)
            if (numbering := title.numbering) is not None:
                heading.part, heading.note = numbering.part, numbering.note
                heading.items = numbering.items
    draft.blocks = close_fences(draft.blocks, offers)


def _heading(title: Block, level: int) -> Heading:
    assert isinstance(title, Paragraph | Heading)
    marker = [Run(title.marker + " ")] if isinstance(title, Paragraph) and title.marker else []
    runs = [Run(run.text, run.style & ~BOLD, run.link) for run in on_one_line(title.runs)]
    heading = Heading(level, marker + runs)
    heading.take_place_of(title)
    return heading
