import json
import random

import pytest


@pytest.fixture
def prose():
    """`prose(n)` is `n` words that nothing else has in that order."""
    chance = random.Random(0)
    vocabulary = [
        "".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(3000)
    ]
    return lambda count: " ".join(chance.choices(vocabulary, k=count))


@pytest.fixture
def pages(tmp_path):
    """`pages(texts)` is a file of JSON Lines, as C4 has them."""

    def write(texts, name="web.jsonl"):
        records = (
            {"text": text, "url": f"https://web.example/{n}"} for n, text in enumerate(texts)
        )
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes("".join(json.dumps(record) + "\n" for record in records).encode())
        return path

    return write
