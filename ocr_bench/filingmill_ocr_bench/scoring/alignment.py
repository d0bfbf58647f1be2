"""What the measures share: text as it is compared, and the pairing of rows or of columns."""

import re
import unicodedata
from collections.abc import Mapping

_LOOKALIKES = str.maketrans(
    {
        **dict.fromkeys("‐‑‒–—―−─一", "-"),
        **dict.fromkeys("‘’‚′`", "'"),
        **dict.fromkeys("“”„", '"'),
        **dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff"),
    }
)
_DASHES = re.compile("--+")

type Pairing = dict[int, int]
"""A line of the prediction for each line of the answer that has one."""
type Weights = Mapping[tuple[int, int], float]


def plain_text(text: str) -> str:
    """`text` in NFKC, with one kind of dash and of quote."""
    return _DASHES.sub("-", unicodedata.normalize("NFKC", text).translate(_LOOKALIKES))


def reach(lines: int) -> int:
    """How many predicted lines are weighed against a key of so many. The rest only cost.

    A model that is stuck repeats one row for pages, and each copy would be weighed.
    """
    return 4 * lines + 20


def align_freely(answer: int, predicted: int, weights: Weights) -> Pairing:
    """The pairing of most weight that keeps the order. Any line may go unpaired."""
    chains: list[tuple[float, Pairing]] = [(0.0, {})] * (predicted + 1)
    for line in range(answer):
        before, chains = chains, chains[:1]
        for other in range(predicted):
            best = before[other + 1] if before[other + 1][0] >= chains[-1][0] else chains[-1]
            if (weight := before[other][0] + weights.get((line, other), 0.0)) > best[0]:
                best = weight, before[other][1] | {line: other}
            chains.append(best)
    return chains[-1][1]


def align(answer: int, predicted: int, weights: Weights, titles: int = 0) -> Pairing:
    """The pairing of most weight that keeps the order and uses every line of the shorter grid.

    So grids of one size pair line by line, and a spacer or a lost line costs only itself. Up to
    `titles` lines may be passed over at the start of the prediction even where it is the shorter.
    """
    choices = [
        _embed(range(answer), range(skipped, predicted), weights)
        for skipped in range(min(titles, predicted) + 1)
        if not skipped or predicted - skipped < answer
    ]
    return max(choices, key=lambda pairing: sum(weights.get(pair, 0) for pair in pairing.items()))


def _embed(answer: range, predicted: range, weights: Weights) -> Pairing:
    length = min(len(answer), len(predicted))
    spare = abs(len(answer) - len(predicted))

    def pair(line: int, shift: int) -> tuple[int, int]:
        if len(answer) > length:
            return answer[line + shift], predicted[line]
        return answer[line], predicted[line + shift]

    # best[n][shift] is the most that n lines can weigh with no more than `shift` passed over.
    best = [[0.0] * (spare + 1)]
    for line in range(length):
        most = 0.0
        totals = []
        for shift, before in enumerate(best[-1]):
            most = max(most, before + weights.get(pair(line, shift), 0.0))
            totals.append(most)
        best.append(totals)
    pairs = []
    shift = spare
    for line in reversed(range(length)):
        shift = best[line + 1].index(best[line + 1][shift])
        pairs.append(pair(line, shift))
    return dict(pairs)
