"""Dividing one job among commands that share an output folder."""

import re

from synthgen.core.errors import UserError

# Which of how many, from 0. Shard I of N takes every Nth task, from task I.
Shard = tuple[int, int]

WHOLE_JOB: Shard = (0, 1)


def parse_shard(shard: str | Shard) -> Shard:
    text = shard if isinstance(shard, str) else "/".join(map(str, shard))
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())
    if not match or int(match[1]) >= int(match[2]):
        raise UserError(f"--shard: expected I/N with I from 0 to N - 1, as in 0/4; found {text}.")
    return int(match[1]), int(match[2])


def lock_name(shard: Shard) -> str:
    return "all" if shard == WHOLE_JOB else f"{shard[0]}-of-{shard[1]}"
