"""Telling the name of a dataset on the Hugging Face Hub from a path."""

import os
import re

_NAME = r"(?P<name>\w[\w.-]*/[\w.-]+)"


def hub_name(given: str) -> str | None:
    """`OWNER/NAME`, if `given` is that or the dataset's address.

    A mistyped path must not be sent to the Hub, so nothing within a folder that exists is a name.
    """
    if bare := re.fullmatch(_NAME, given):
        return None if os.path.exists(given.partition("/")[0]) else bare["name"]
    endpoint = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    address = re.fullmatch(f"(?:hf:/|{re.escape(endpoint)})/datasets/{_NAME}/?", given)
    return address["name"] if address else None
