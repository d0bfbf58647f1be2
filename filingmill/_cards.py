"""Regenerating a card and publishing to the Hugging Face Hub, from Python."""

import os
import re
from typing import TYPE_CHECKING

from filingmill_builder.base.errors import require
from filingmill_builder.base.files import StrPath

if TYPE_CHECKING:
    from filingmill_cards.publishing import Publication

_ON_THE_HUB = "hf://datasets/"


def card(
    dataset: StrPath,
    *,
    license: str | None = None,
    archive_size: int | str | None = None,
    output: StrPath | None = None,
) -> str:
    """Regenerate the card of a dataset or benchmark set, keeping your own text, and give it.

    `dataset` is a folder, a URL, or `OWNER/NAME` on the Hub, where the card is then committed.
    With `output`, the card and its charts are written into that folder instead.
    """
    from filingmill_cards.card import Choices, write_card

    choices = Choices(license, archive_size)
    if isinstance(dataset, str) and _is_on_the_hub(dataset):
        require("hub", "huggingface_hub", "tenacity")
        from filingmill_cards.publishing import regenerate_on_hub

        return regenerate_on_hub(dataset.removeprefix(_ON_THE_HUB), choices, output)
    return write_card(dataset, choices, output)


def publish(
    dataset: StrPath,
    repository: str,
    *,
    public: bool = False,
    tag: str | None = None,
    license: str | None = None,
    archive_size: int | str | None = None,
    with_answers: bool = False,
    dry_run: bool = False,
    progress: bool = True,
) -> Publication:
    """Send what has changed in a dataset or benchmark set to `OWNER/NAME` on the Hub, and tag it.

    The keywords are the flags of `filingmill publish`.
    """
    require("hub", "huggingface_hub", "tenacity")
    from filingmill_cards import publishing
    from filingmill_cards.card import Choices

    name, choices = repository.removeprefix(_ON_THE_HUB), Choices(license, archive_size)
    request = publishing.Request(name, choices, public, tag, with_answers, dry_run, progress)
    return publishing.publish(dataset, request)


def _is_on_the_hub(dataset: str) -> bool:
    """A mistyped path within a folder that exists is not sent to the Hub."""
    named = re.fullmatch(r"(\w[\w.-]*)/[\w.-]+", dataset)
    return dataset.startswith(_ON_THE_HUB) or bool(named and not os.path.exists(named[1]))
