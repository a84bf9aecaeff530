"""Read and edit JSON settings in place, keeping their comments, order and layout."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*.*?(?:\*/|\Z)|\A\ufeff)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[}}\]])")
_KEY = re.compile(rf"[\s,]*({_STRING})\s*:\s*")


def _strict(text: str) -> str:
    """Blanks out comments and trailing commas, so that every character keeps its offset."""
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = pattern.sub(lambda m: re.sub(r"[^\n]", " ", m[0]) if m[1] else m[0], text)
    return text


def get(text: str, keys: Sequence[str]) -> Any:
    """The value under `keys`, or None. Raises ValueError if the text has another shape."""
    value = json.loads(_strict(text).rstrip() or "{}")
    for depth, key in enumerate(keys):
        if not isinstance(value, dict):
            raise ValueError(f"{'.'.join(keys[:depth]) or 'the top level'} is not an object")
        if (value := value.get(key)) is None:
            break
    return value


def put(text: str, keys: Sequence[str], value: object) -> str:
    """Returns the text with `value` under `keys`, and nothing else changed."""
    if get(text, keys) == value:
        return text
    if not _strict(text).strip():
        if text.removeprefix("\ufeff") and not text.endswith("\n"):
            text += "\n"  # Otherwise the object would begin inside the last comment.
        text += "{}\n"
    plain = _strict(text)
    indent = found[1] if (found := re.search(r'\n([ \t]+)"', plain)) else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    start = plain.index("{")
    for depth, key in enumerate(keys, 1):
        members = dict(_members(plain, start))
        if depth < len(keys) and key in members and plain[members[key][0]] == "{":
            start = members[key][0]
            continue
        break
    for outer in reversed(keys[depth:]):
        value = {outer: value}
    margin = newline + indent * depth
    written = json.dumps(value, indent=indent).replace("\n", margin)
    if key in members:
        return text[: members[key][0]] + written + text[members[key][1] :]
    end = "," if members else newline + indent * (depth - 1)
    return f"{text[: start + 1]}{margin}{json.dumps(key)}: {written}{end}{text[start + 1 :]}"


def _members(plain: str, brace: int) -> Iterator[tuple[str, tuple[int, int]]]:
    """The keys of the object that opens at `brace`, each with the span of its value."""
    end = brace + 1
    while key := _KEY.match(plain, end):
        _, end = json.JSONDecoder().raw_decode(plain, key.end())
        yield json.loads(key[1]), (key.end(), end)
