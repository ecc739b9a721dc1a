"""What was asked of a model, as its card records it, and whether two requests ask the same."""

from typing import Any

from synthgen.models.settings import Settings

Request = dict[str, Any]


def differences(stored: Request, asked: Request) -> list[str]:
    """In words. A setting that did not exist when `stored` was written had its default."""
    stored = Settings().model_dump(mode="json") | stored
    return [
        f"{key} {stored[key]}, not {value}" if key in Settings.model_fields else f"other {key}"
        for key, value in asked.items()
        if key in stored and not _agree(stored[key], value)
    ]


def _agree(stored: object, asked: object) -> bool:
    """On what both record. The same data may be reached by another path."""
    if isinstance(stored, dict) and isinstance(asked, dict):
        if "images" in stored and "labels_sha256" not in stored and stored["source"] == asked["source"]:
            return True  # photos in a card of format version 1, which divided them otherwise
        return all(_agree(stored[key], asked[key]) for key in (stored.keys() & asked.keys()) - {"source"})
    if isinstance(stored, list) and isinstance(asked, list):
        return len(stored) == len(asked) and all(map(_agree, stored, asked))
    return stored == asked
