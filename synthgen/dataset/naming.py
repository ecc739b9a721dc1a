"""Matching other people's names for keypoints and species to ours."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.core.skeleton import AP10K, AP10K_COLUMNS, ZEBRAPOSE
from synthgen.core.spelling import normalise_name
from synthgen.schema import read_yaml

OURS_OF_AP10K = {name: ZEBRAPOSE.names[column] for name, column in zip(AP10K.names, AP10K_COLUMNS, strict=True)}
# mmpose's spelling of AP-10K, as in L_F_Paw.
SHORT_WORDS = {"l": "left", "r": "right", "f": "front", "b": "back"}
OTHER_SIDE = {"left": "right", "right": "left", "l": "r", "r": "l"}


@dataclass(frozen=True)
class NameMap:
    """A keypoint map file: their plain names to ours, or to None for a point to leave out."""

    keypoints: dict[str, str | None] = field(default_factory=dict)
    categories: dict[str, str] = field(default_factory=dict)

    def category(self, name: str) -> str:
        return self.categories.get(normalise_name(name), normalise_name(name))

    def points(self, names: Sequence[str]) -> list[str | None]:
        """Our name for each point of one skeleton. A point that we lack keeps its own."""
        theirs = [normalise_name(name) for name in names]
        spelled_out = ["_".join(SHORT_WORDS.get(word, word) for word in name.split("_")) for name in theirs]
        # Only the whole set is AP-10K: another skeleton's `neck` or `left_elbow` may be somewhere else.
        known = [OURS_OF_AP10K[name] for name in spelled_out] if sorted(spelled_out) == sorted(AP10K.names) else theirs
        return [self.keypoints.get(name, ours) for name, ours in zip(theirs, known, strict=True)]


def read_name_map(path: Path) -> NameMap:
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise UserError(f"{path}: expected lines of `their_name: our_name`.")
    entries = _names(content, path)
    categories = _names(entries.pop("categories", None) or {}, path)
    keypoints = _names(entries.pop("keypoints", None) or {}, path) | entries
    for theirs, ours in (*keypoints.items(), *categories.items()):
        if not isinstance(ours, str) and (ours is not None or theirs in categories):
            raise UserError(f"{path}, {theirs}: expected one name, found {ours!r}.")
    return NameMap(
        {theirs: ours and normalise_name(ours) for theirs, ours in keypoints.items()},
        {theirs: normalise_name(ours) for theirs, ours in categories.items()},
    )


def _names(content: object, path: Path) -> dict:
    if not isinstance(content, dict):
        raise UserError(f"{path}: expected lines of `their_name: our_name`, found {content!r}.")
    return {normalise_name(str(name)): value for name, value in content.items()}


def mirror_pairs(names: Sequence[str]) -> list[tuple[str, str]]:
    """Plain names that differ only in their side, such as left_eye, l_eye, lf_hoof, earleft or forelegl1."""
    pairs: dict[str, str] = {}
    for name in names:
        for side in re.finditer(r"left|right|(?<![a-z])[lr]|[lr](?![a-z])", name):
            other = name[: side.start()] + OTHER_SIDE[side.group()] + name[side.end() :]
            if other in names and not {name, other} & {*pairs, *pairs.values()}:
                pairs[name] = other
    return list(pairs.items())


def may_have_side(name: str) -> bool:
    """Whether a point with no known twin might become another point in a mirror, as `left_ear` or `paw2` would."""
    return bool(re.search(r"left|right|(?<![a-z])[lr][fhb]?(?![a-z])|\d", name))


def no_match(kind: str, source: object, theirs: Iterable[str], owner: object, ours: Iterable[str]) -> UserError:
    lines = "`categories: {theirs: ours}`" if kind == "category" else "lines of `theirs: ours`"
    return UserError(
        f"No {kind} name of {source} matches one of {owner}.\n"
        f"  {source} has: {', '.join(dict.fromkeys(theirs))}\n"
        f"  {owner} has: {', '.join(dict.fromkeys(ours))}\n"
        f"Match them with --keypoint-map, a YAML file with {lines}."
    )
