"""Looking a few frames back and ahead in a stream of any length."""

import math
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
# What is worked out along tracks is done a block at a time. The context holds the slowest stride.
BLOCK_S, CONTEXT_S = 12.0, 4.0


def with_neighbours(items: Iterable[T], reach: int) -> Iterator[dict[int, T]]:
    """For each item, those within `reach` of it, by their offset from it. The item itself is at 0."""
    held: dict[int, T] = {}

    def around(middle: int) -> dict[int, T]:
        held.pop(middle - reach - 1, None)
        return {index - middle: item for index, item in held.items()}

    count = 0
    for count, item in enumerate(items, 1):
        held[count - 1] = item
        if count > reach:
            yield around(count - 1 - reach)
    for middle in range(max(count - reach, 0), count):
        yield around(middle)


def in_blocks(items: Iterable[T], size: int, context: int) -> Iterator[tuple[list[T], slice]]:
    """Blocks of `size` items, each amid up to `context` more on either side, and where it lies among them."""
    held: list[T] = []
    start = 0
    for item in items:
        held.append(item)
        if len(held) == start + size + context:
            yield held, slice(start, start + size)
            kept = min(context, start + size)
            held, start = held[start + size - kept :], kept
    if len(held) > start:
        yield held, slice(start, len(held))


def blocks_of_time(frames: Iterable[T], frames_per_s: float) -> Iterator[tuple[list[T], slice]]:
    return in_blocks(frames, math.ceil(BLOCK_S * frames_per_s), math.ceil(CONTEXT_S * frames_per_s))
