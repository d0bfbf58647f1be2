"""Regenerating a card and publishing to the Hugging Face Hub, from Python."""

from filingmill_builder.base.errors import require
from filingmill_builder.base.files import StrPath
from filingmill_builder.base.hub_names import hub_name
from filingmill_builder.base.outputs import output_folder
lazy from filingmill_cards import publishing
lazy from filingmill_cards.card import Choices, write_card


def card(
    dataset: StrPath,
    *,
    license: str | None = None,
    archive_size: int | str | None = None,
    output: StrPath | None = None,
) -> str:
    """Regenerate the card of a dataset or benchmark set, keeping your own text, and return it.

    `dataset` is a folder, a URL, or `OWNER/NAME` on the Hub, where the card is then committed.
    With `output`, the card and its charts are written into that folder instead.
    """
    choices = Choices(license, archive_size)
    output = None if output is None else output_folder(output)
    if isinstance(dataset, str) and (name := hub_name(dataset)):
        require("hub", "huggingface_hub", "tenacity")
        return publishing.regenerate_on_hub(name, choices, output)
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
    replace: bool = False,
    purge: bool = False,
    dry_run: bool = False,
    progress: bool = True,
) -> publishing.Publication:
    """Send what has changed in a dataset or benchmark set to `OWNER/NAME` on the Hub, and tag it.

    The keywords are the flags of `filingmill publish`.
    """
    require("hub", "huggingface_hub", "tenacity")
    request = publishing.Request(
        repository=hub_name(repository) or repository,
        choices=Choices(license, archive_size),
        public=public,
        tag=tag,
        with_answers=with_answers,
        replace=replace,
        purge=purge,
        dry_run=dry_run,
        progress=progress,
    )
    return publishing.publish(dataset, request)
