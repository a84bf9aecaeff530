"""Finds literal credentials in text. `$VAR`, placeholders and code that fetches one are fine."""

import re
from collections.abc import Iterator
from functools import cache

MASK = "***"

_IN_QUOTES = r"""(?:"[^"\n]++"|'[^'\n]++')"""
_QUOTED = rf"(?P<secret>{_IN_QUOTES})"
_VALUE = rf"""(?P<secret>{_IN_QUOTES}|[^\s'"`;&,)]++)"""
# Long and with a digit, but neither a name made of words nor a blockchain address.
_LONG = (
    r"""['"]?(?!(?-i:[a-z]{2,12}(?:[-_/](?:[a-z]{2,12}|v?\d{1,4})){2,9}|0x\w{40})(?![\w+/=-]))"""
    r"(?P<secret>(?=[\w+/=-]{0,200}\d)[\w+/=-]{16,}+)"
)
_ARGUMENTS = r"(?= )[^\n|;&]{0,300}?"
_KEY_NAME = r"(?:(?:api|access|secret|account)[_-]?key|(?<!page_)(?<!next_)token|secret)"
# Oracle's user/password@db. Elsewhere that is the shape of owner/repository@branch.
_DATABASE_WORD = "sql|expdp|impdp|rman |oracle|conn|db|dsn|database|user|login"
_ORACLE_LOGIN = (
    rf"""(?<=[\s'"=:(])[a-z][\w$#]{{0,60}}/(?P<secret>{_IN_QUOTES}|[^\s'"/@]++)"""
    r"@(?!sha256:|(?:main|master|latest|v?\d+(?:\.\d+){0,2})(?:\s|$))"
)
_CURL_B = r"curl[^\n|]{0,300}? -b"
_COOKIE = (
    r"""(?:(?:sess|sid|auth|token|jwt|login)[\w.-]{0,30}(?:=|['"]: ?['"])(?=[\w.%+/:=-]{6})"""
    r"""|=(?=[\w.%+/:=-]{0,200}\d)(?=[\w%+/=-]{24}))(?P<secret>[\w.%+/:=-]++)"""
)
_TOKEN = r"(?P<secret>(?=[\w-]{0,200}\d|\w{24})[\w-]{16,}+)"
_SIGNATURE = r"(?P<secret>[\w%+/=-]{16,}+)"
_PASSWORD_OPTIONS = {
    "redis-cli": "(?:-a|--pass)",
    "sqlcmd": "-P",
    "mongosh": "-p",
    "docker login": "-p",
}
# Each well-known prefix, and what follows it.
_KEYS = {
    "sk-": r"(?:ant-|proj-|or-|svcacct-|(?=[A-Za-z0-9]{20}))[\w-]{16,}",
    "AIza": r"[\w-]{30,}",
    "eyJ": r"[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}",
    "SG.": r"[\w-]{22}\.[\w-]{40,}",
    "hooks.slack.com/services/": r"T\w++/B\w++/\w{20,}",
    "AKIA": r"[A-Z0-9]{16}",
    "ASIA": r"(?=[A-Z]{0,15}\d)[A-Z2-7]{16}\b",
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"[A-Za-z0-9]{20,}"),
    **dict.fromkeys(("hf_", "npm_", "dapi"), r"[A-Za-z0-9]{30,}"),
    **dict.fromkeys(("sk_live_", "rk_live_", "sk_test_", "github_pat_", "glsa_"), r"\w{16,}"),
    **dict.fromkeys(("glpat-", "ya29.", "pypi-AgE"), r"[\w.-]{20,}"),
    "xox": r"[abprs]-[\w-]{10,}",
}

# (what it is, a lower-case word that must occur, pattern)
_RULES = (
    ("a password", "://", r"""://[^\s/:@]{0,200}:(?!\d+[?#])(?P<secret>[^\s/'"]+)@(?!sha256:)"""),
    ("a token", "://", rf"\bhttps?://{_TOKEN}:?@(?!dev\.azure\.com/(?P=secret)/)"),
    ("a token", "curl", rf"""\bcurl[^\n|;]{{0,300}}? (?:-u ?|--user[ =])['"]?{_TOKEN}:"""),
    ("a password", "@", rf"(?i)(?:{_DATABASE_WORD})[^\n|;&]{{0,100}}?{_ORACLE_LOGIN}"),
    ("a password", "sqlplus", r"\bsqlplus(?: -\w+)* [a-zA-Z][\w$#]{0,60}/(?P<secret>[^\s/@]++)"),
    *(
        ("a session cookie", word, rf"""(?i){start}[^\n]{{0,300}}?{_COOKIE}""")
        for word, start in (("cookie", r"cookies?(?:['\"]?[:=]|(?<=--cookie) )"), ("curl", _CURL_B))
    ),
    ("a session cookie", "sess", r"(?i)\b(?:jsessionid|phpsessid)=(?P<secret>[\w.%-]{12,})"),
    (
        "a signature",
        "sig",
        rf"(?i)(?:(?:^|[?&;'\"])sig|[?&](?:x-\w{{3,4}}-)?signature)={_SIGNATURE}",
    ),
    ("a password", "passw", rf"(?i)passw(?:or)?d=(?!=){_VALUE}"),
    ("a password", "pwd=", rf"(?i)[_;]pwd=(?![=/]){_VALUE}"),
    ("a password", "_pass=", rf"\b(?:DB|PG|MYSQL|POSTGRES|REDIS|SMTP)_PASS={_VALUE}"),
    ("a password", "passw", rf"""(?i)passw(?:or)?d(?:['"]?[ ]*[=:][ ]*| ){_QUOTED}"""),
    ("a password", "password: ", r"(?im)^ *+[\w-]{0,30}password: (?P<secret>[a-z]++\d\S*+)$"),
    ("a password", "--password ", rf"--password (?!-){_VALUE}"),
    ("a password", "identified by", rf"(?i)identified by {_QUOTED}"),
    *(
        # Not docker's -p3306:3306, nor find's -print.
        (
            "a password",
            program,
            rf"\b{program}(?:-?(?:dump|admin|sh))?{_ARGUMENTS} -p"
            rf"(?!\d+:\d|(?:rint[0f]?|rune|ath|erm)\b){_VALUE}",
        )
        for program in ("mysql", "mariadb")
    ),
    *(
        ("a password", program, rf"\b{program}{_ARGUMENTS} {option} (?!-|\d+:\d){_VALUE}")
        for program, option in _PASSWORD_OPTIONS.items()
    ),
    ("a password", "sshpass", rf"\bsshpass -p ?{_VALUE}"),
    ("a password", "curl", rf"\bcurl[^\n|;]{{0,300}}? (?:-u ?|--user[ =])['\"]?[\w.@-]+:{_VALUE}"),
    (
        "a token",
        "authorization",
        rf"(?i)authorization['\"]?: ?['\"]?(?:bearer|basic|token) {_VALUE}",
    ),
    ("a bearer token", "bearer", r"(?i)\bbearer (?P<secret>(?=\S{0,200}\d)[\w.~+/=-]{12,})"),
    *(
        ("a key", word, rf"""(?i)(?:{_KEY_NAME}['"]?[ ]?[=:][ ]?|--{_KEY_NAME} ){_LONG}""")
        for word in ("key", "token", "secret")
    ),
    *(
        ("a key", prefix.lower(), rf"(?<![\w-])(?P<secret>{re.escape(prefix)}(?:{rest}))")
        for prefix, rest in _KEYS.items()
    ),
    ("a private key", "private key", r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?P<secret>[^-]+)"),
)
_NOT_LITERAL = (
    r"""(?i)[\w.]+[(\[].*"""  # A call or a look-up.
    r"""|['"]?(?:(?:[$%{<:?@*\\\[ ,]|\.\*).*"""  # A variable, a pattern, or joining code.
    r"|true|false|yes|no|[01ynft]|null|none|x{3,}|\.{3}|redacted|required|auth\w{0,10}"
    r"|(?:[a-z_.]{0,60}[._])?(?:passw(?:or)?d(?:_hash)?|pwd?|pass|token|key)\.?"
    r"""|[a-z_]{1,60}\.[a-z_.]{0,60}secret)['"]?"""
)
_compiled = cache(re.compile)


def _secrets(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    lower = text.lower()
    for kind, word, pattern in _RULES:
        if word in lower:
            for match in _compiled(pattern).finditer(text):
                if not _compiled(_NOT_LITERAL).fullmatch(match["secret"]):
                    yield kind, match.span("secret")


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
