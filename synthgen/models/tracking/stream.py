"""Looking a few frames back and ahead in a stream of any length."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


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
