"""Matching other people's names for keypoints, species, viewpoints and splits to ours."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path

from synthgen.core.errors import UserError
from synthgen.core.skeleton import AP10K, AP10K_COLUMNS, VIEWPOINTS, ZEBRAPOSE
from synthgen.core.spelling import normalise_name
from synthgen.schema import read_yaml, suggestion

OURS_OF_AP10K = {name: ZEBRAPOSE.names[column] for name, column in zip(AP10K.names, AP10K_COLUMNS, strict=True)}
# mmpose's spelling of AP-10K, as in L_F_Paw.
SHORT_WORDS = {"l": "left", "r": "right", "f": "front", "b": "back"}

# Left and right, or their stems, in the languages of published skeletons. `near` and `off` are no pair: a rider
# means the animal's left and right, and Horse-10 the sides towards and away from the camera.
SIDE_WORDS = (
    "left:right gauche:droite gauche:droit gauches:droites gauches:droits links:rechts link:recht izquierd:derech "
    "izq:der esquerd:direit sinistr:destr sinister:dexter sinistra:dextra venstre:høyre venstre:højre vänster:höger "
    "vasen:oikea lew:praw лев:прав 左:右"
)
SIDE_LETTERS = "l:r lt:rt sx:dx"  # only at one end of a word
SIDE_SWAPS = [
    (re.compile(template.format(side)), other)
    for sides, template in ((SIDE_WORDS, "{0}"), (SIDE_LETTERS, "(?<![a-z]){0}|{0}(?![a-z])"))
    for pair in sides.split()
    for side, other in permutations(pair.split(":"))
]
MIDLINE_PARTS = (
    "nose snout muzzle mouth chin jaw lip tongue beak head forehead skull poll crown neck nape throat withers wither "
    "spine back body trunk torso thorax chest breast sternum abdomen belly stomach croup rump sacrum pelvis tail "
    "centroid center centre hump mane dewlap udder navel occiput"
)
MIDLINE_PLACES = "start end base tip top bottom root of mid middle upper lower front rear set _"
_PART, _PLACE = (f"(?:{'|'.join(words.split())})" for words in (MIDLINE_PARTS, MIDLINE_PLACES))
# Only a chain of joints is numbered along the midline: `lip1` and `lip2` may be a pair.
MIDLINE_NAME = re.compile(rf"(?=.{{,40}}$)(?:{_PLACE}*{_PART}(?:{_PART}|{_PLACE})*|(?:spine|tail|neck|trunk)_?\d+)")

SPLIT_OF_WORD = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
# The five-label spelling, "upfrontright", is read too. A bare "up" shows no side.
VIEWPOINT_OF_SPELLING = {
    **{name.replace("-", ""): (name, False) for name in VIEWPOINTS},
    **{"up" + name.replace("-", ""): (name, True) for name in ("", *VIEWPOINTS)},
}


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
    """Plain names that differ only in their side, such as left_eye, lf_hoof, forelegl1, near_fore or oreille_gauche."""
    pairs, unpaired = [], set(names)
    for name in names:
        twin = next((twin for twin in _twins(name) if twin in unpaired), None) if name in unpaired else None
        if twin:
            pairs.append((name, twin))
            unpaired -= {name, twin}
    return pairs


def _twins(name: str) -> Iterator[str]:
    for pattern, replacement in SIDE_SWAPS:
        for side in pattern.finditer(name):
            yield name[: side.start()] + replacement + name[side.end() :]


def may_have_side(name: str) -> bool:
    """Whether a point with no known twin might become another point in a mirror.

    Sides can be named in any language or code, so only a name that is known to lie on the midline is safe.
    """
    return not MIDLINE_NAME.fullmatch(normalise_name(name))


def split_named(name: str) -> str | None:
    """The split that a cell, a folder or a file is named for, as in `Valid`, `train2017` or `ap10k-val-split1`."""
    splits = {SPLIT_OF_WORD.get(word) for word in re.findall("[a-z]+", name.lower())} - {None}
    return splits.pop() if len(splits) == 1 else None


def split_in_cell(cell: str) -> str | None:
    """A misspelt test split would otherwise be trained on."""
    if cell and not split_named(cell):
        raise ValueError(f'"{cell[:60]}" is not a split. Expected train, val, test or nothing')
    return split_named(cell)


def is_viewpoint(name: str) -> bool:
    return normalise_name(name).replace("_", "") in VIEWPOINT_OF_SPELLING


def viewpoint_named(name: str) -> tuple[str, bool]:
    """One of VIEWPOINTS or "", and whether the animal is seen from above."""
    if not is_viewpoint(name):
        raise ValueError(f'"{name[:60]}" is not a viewpoint. {suggestion(name, VIEWPOINTS).rstrip(".")}')
    return VIEWPOINT_OF_SPELLING[normalise_name(name).replace("_", "")]


def no_match(kind: str, source: object, theirs: Iterable[str], owner: object, ours: Iterable[str]) -> UserError:
    lines = "`categories: {theirs: ours}`" if kind == "category" else "lines of `theirs: ours`"
    return UserError(
        f"No {kind} name of {source} matches one of {owner}.\n"
        f"  {source} has: {', '.join(dict.fromkeys(theirs))}\n"
        f"  {owner} has: {', '.join(dict.fromkeys(ours))}\n"
        f"Match them with --keypoint-map, a YAML file with {lines}."
    )
