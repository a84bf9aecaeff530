"""How a measurement is known, if its filer gave it no id: by its title, query and folder."""

import re
import unicodedata
from functools import lru_cache
from hashlib import sha256

from measure_widget.model.limits import TITLE_CHARS


def query_lines(query: str | None) -> list[str]:
    return [line.rstrip() for line in (query or "").strip().splitlines()]


@lru_cache(maxsize=16)
def identity_of(title: str, query: str | None) -> str:
    """A hash of the title and query."""
    text = "\n".join([unicodedata.normalize("NFC", title.strip()), "\0", *query_lines(query)])
    return sha256(text.encode()).hexdigest()[:24]


def same_folder(one: str | None, other: str | None) -> bool:
    """An imported run names no folder, and fits any."""
    return one is None or other is None or one == other


def fitted_title(text: str) -> str:
    """A title names its measurement, so two long ones that differ must stay apart."""
    if len(text) <= TITLE_CHARS:
        return text
    ending = f"… {sha256(text.encode(errors='backslashreplace')).hexdigest()[:6]}"
    return text[: TITLE_CHARS - len(ending)] + ending


def slugify(title: str) -> str:
    """Letters, digits and the marks that belong to them, as in Hindi or Thai, are kept."""
    text = unicodedata.normalize("NFC", title).casefold()
    kept = "".join(it if unicodedata.category(it)[0] in "LMN" else " " for it in text)
    words = [word for word in kept.split() if any(map(str.isalnum, word))]
    return "-".join(words)[:60].strip("-") or "measurement"


def looks_made_from(title: str, id: str) -> bool:
    """Whether we could have made this id from the title. Format 1 did not record that."""
    return bool(re.fullmatch(rf"{re.escape(slugify(title))}(-[2-5]|-[0-9a-f]{{6,32}})?", id))
