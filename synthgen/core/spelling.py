"""When two names that people typed are the same name."""

import re
import unicodedata


def normalise_name(name: str) -> str:
    """A name without its letter case, its way of storing accents, and its choice of spaces, hyphens or underscores."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip()).lower()
