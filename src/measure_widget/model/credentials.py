"""Finds literal credentials in text. `$VAR`, placeholders and code that fetches one are fine."""

import re
from collections.abc import Iterator
from functools import cache

MASK = "***"

_VALUE = r"""(?P<secret>'[^'\n]{1,200}'|"[^"\n]{1,200}"|[^\s'"`;&,)]{1,200})"""
_QUOTED = r"""(?P<secret>'[^'\n]{1,200}'|"[^"\n]{1,200}")"""
_LONG = r"""['"]?(?P<secret>(?=[\w+/=-]{0,200}\d)[\w+/=-]{16,})"""

# (what it is, lower-case words of which one must occur, pattern)
_RULES = (
    ("a password", ("://",), r"://[^\s/:@]{0,200}:(?P<secret>[^\s/@]{1,200})@"),
    ("a password", ("passw", "pwd"), rf"(?i)(?:passw(?:or)?d|(?<=[_;])pwd)={_VALUE}"),
    ("a password", ("passw",), rf"""(?i)passw(?:or)?d(?:['"]?[ ]*[=:][ ]*){_QUOTED}"""),
    ("a password", ("--passw",), rf"--password (?!-){_VALUE}"),
    ("a password", ("password '", "ed by"), rf"(?i)(?:with password|identified by) {_QUOTED}"),
    ("a password", ("mysql", "mariadb"), rf"\b(?:mysql|mariadb)[^\n|;]{{0,300}}? -p{_VALUE}"),
    ("a password", ("curl",), rf"\bcurl[^\n|;]{{0,300}}? (?:-u|--user) ['\"]?[\w.@-]+:{_VALUE}"),
    ("a token", ("authorization",), rf"(?i)authorization['\"]?: ['\"]?(?:bearer|basic) {_VALUE}"),
    ("a bearer token", ("bearer",), r"(?i)\bbearer (?P<secret>(?=\S{0,200}\d)[\w.~+/=-]{12,})"),
    (
        "a key",
        ("key", "token", "secret"),
        rf"""(?i)(?:(?:api|access|secret)[_-]?key|token|secret)['"]?[ ]?[=:][ ]?{_LONG}""",
    ),
    (
        "a key",
        ("sk-", "k_live_", "gh", "github_pat_", "glpat-", "xox", "akia", "aiza", "hf_", "npm_"),
        r"(?<![\w-])(?P<secret>sk-(?:ant-|proj-|(?=[A-Za-z0-9]{20}))[\w-]{16,}|[sr]k_live_\w{16,}"
        r"|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,}"
        r"|AKIA[A-Z0-9]{16}|AIza[\w-]{30,}|(?:hf|npm)_[A-Za-z0-9]{30,})",
    ),
    ("a private key", ("private key",), r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?P<secret>[^-]+)"),
)
_NOT_LITERAL = (
    r"(?i)\\?[$%{<:?@*].*|true|false|[01]|null|none|x{3,}|\.{3}|redacted"
    r"|[\w.]+[(\[].*|(?:[a-z_.]*[._])?(?:passw(?:or)?d|pwd?|pass)"
)
_compiled = cache(re.compile)


def _secrets(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    lower = text.lower()
    for kind, words, pattern in _RULES:
        for word in words:
            if word in lower:
                for match in _compiled(pattern).finditer(text):
                    if not _compiled(_NOT_LITERAL).fullmatch(match["secret"].strip("'\"")):
                        yield kind, match.span("secret")
                break


def find_credential(text: str) -> str | None:
    """What kind of credential the text holds, if any."""
    return next((kind for kind, _ in _secrets(text)), None)


def mask_credentials(text: str) -> str:
    parts, done = [], 0
    for start, end in sorted(span for _, span in _secrets(text)):
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join(parts) + text[done:]
