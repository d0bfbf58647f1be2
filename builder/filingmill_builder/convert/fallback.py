"""Blocks that fail the audit, or that layout cannot handle, put back as the source has them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate

from filingmill_builder.model.audit import Finding
from filingmill_builder.model.blocks import Block

type Span = tuple[int, int]
"""A range of the source, in the unit of its blocks' `origin`."""


def spans_of(findings: Sequence[Finding], blocks: list[Block], markdown: str) -> list[Span]:
    """The parts of the source that findings point at. Added text points at its own block."""
    line_starts = [0, *accumulate(len(line) + 1 for line in markdown.split("\n"))]
    ends = [block.end for block in blocks]
    spans: list[Span] = []
    for finding in findings:
        if finding.kind != "added" and finding.origin >= 0:
            spans.append((finding.origin, finding.origin_end))
        elif finding.line and blocks:
            at = bisect_left(ends, line_starts[min(finding.line, len(line_starts)) - 1])
            spans.append(span_of(blocks[min(at, len(blocks) - 1)]))
    return spans


def span_of(block: Block) -> Span:
    return block.origin, block.origin_end


def with_plain_blocks(laid_out: list[Block], plain: list[Block], spans: list[Span]) -> list[Block]:
    """`laid_out`, but for what touches `spans`, which is taken from `plain` and marked.

    A block is never cut, so the spans grow to the blocks that they touch, on both sides.
    """
    groups = _merged([span for span in [*map(span_of, laid_out + plain), *spans] if span[1] > 0])
    starts = [start for start, _ in groups]
    failed = {bisect_right(starts, start) - 1 for start, end in spans if end > 0}

    def group_of(block: Block) -> int:
        return bisect_right(starts, block.origin) - 1 if block.origin_end else -1

    waiting = [block for block in reversed(plain) if group_of(block) in failed]
    result: list[Block] = []
    for block in laid_out:
        group = group_of(block)
        while waiting and group_of(waiting[-1]) <= group:
            near = block if group_of(waiting[-1]) == group or not result else result[-1]
            result.append(_marked(waiting.pop(), near))
        if group not in failed:
            result.append(block)
    result += [_marked(block, result[-1] if result else block) for block in reversed(waiting)]
    return result


def _marked(block: Block, near: Block) -> Block:
    block.plain = True
    block.page_index, block.page = near.page_index or 1, near.page
    return block


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged


def culprits(raises: Callable[[int, int], bool], start: int, stop: int) -> tuple[int, int]:
    """The fewest blocks of a range that `raises`, found by halving, as a range."""
    while stop - start > 1:
        middle = (start + stop) // 2
        if raises(start, middle):
            stop = middle
        elif raises(middle, stop):
            start = middle
        else:
            return _across(raises, start, middle, stop)
    return start, stop


def _across(raises: Callable[[int, int], bool], start: int, middle: int, stop: int) -> Span:
    """The fault needs blocks of both halves: close in on it from each end."""
    first = start + bisect_left(range(start + 1, middle), True, key=lambda at: not raises(at, stop))
    more = bisect_left(range(middle + 1, stop), True, key=lambda at: raises(first, at))
    return first, middle + 1 + more
