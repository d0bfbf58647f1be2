"""Which row or column of a prediction stands for each row or column of an answer."""

from collections.abc import Mapping

Pairing = dict[int, int]
"""A line of the prediction for each line of the answer that has one."""
Weights = Mapping[tuple[int, int], float]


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
