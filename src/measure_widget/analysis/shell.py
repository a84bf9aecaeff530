"""Splits shell text into commands, without running or expanding anything.

This is not built on a grammar library: bashlex cannot read quoted here-documents, and
tree-sitter-bash misreads `python3 - <<EOF 2>&1 | tail`, a form that agents write all the time.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile

MAX_DEPTH = 20
SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh"})
OPENERS = frozenset({"(", "{", "if", "for", "select", "while", "until", "case"})
CLOSERS = frozenset({")", "}", "fi", "done", "esac"})
_HEADERS = frozenset({"for", "select", "case", "function"})  # Keywords that words follow.
_KEYWORDS = OPENERS | CLOSERS | _HEADERS | {"then", "elif", "else", "do", "!"}

# Words that run the rest of their line, each with the options it may have. Any other option
# (`command -v`, `sudo -l`, `env --help`) may mean that nothing is run.
_PREFIX = re.compile(
    r"""(?:[A-Za-z_]\w*=[^\0]*
    | (?:/usr/bin/|/bin/)?(?:
        time(?:\0-[pvl]|\0-[fo]\0[^\0]*)* | env(?:\0-i|\0-u\0[^\0]*)* | command | exec | nohup
      | sudo(?:\0-[EHn]|\0-u\0[^\0]*)* | nice(?:\0-n\0-?\d+)? | stdbuf(?:\0-[ioe]\w+)+
      | timeout(?:\0-[ks]\0\w+|\0--(?:foreground|preserve-status|signal=\w+))*\0[\d.]+[smhd]?
      | (?:uv|poetry|pipenv|pdm|pixi)\0run | bundle\0exec
    ))\0(?!-)""",
    re.VERBOSE,
)
_BLANK = re.compile(r"(?:[ \t]+|\\\n|#[^\n]*)*")
_OPERATOR = re.compile(r"&&|\|\||\|&?|;;&?|;&?|&|\n")
_REDIRECT = re.compile(r"\d{0,3}(?:<<<|<<-?|[<>]&|>>|>\||<>|[<>](?!\())|&>>?")
_PARENTHESES = re.compile(r"\([ \t]*\)")
_PLAIN = re.compile(r"""[^ \t\n;&|()<>'"`$\\]+""")
_IN_QUOTES = re.compile(r"""[^"`$\\]+""")
_SINGLE = re.compile(r"'([^']*)'")
_ANSI = re.compile(r"\$'((?:[^'\\]|\\.)*+)'", re.DOTALL)
_BACKTICKS = re.compile(r"`((?:[^`\\]|\\.)*+)`", re.DOTALL)
_EXPANSION = re.compile(r"\$\{[^}]*\}|\$\(\((?:[^()]|\([^()]*\))*+\)\)|\$(?![{])")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}


@dataclass
class Command:
    """One simple command, or one keyword or bracket of the structure around such commands."""

    keyword: str = ""
    words: list[str] = field(default_factory=list)  # Without quotes; `$NAME` stays as it is.
    written: list[str] = field(default_factory=list)  # The same words, with their quotes.
    redirects: list[tuple[str, str]] = field(default_factory=list)
    stdin: str | None = None  # A here-document or here-string.
    end: str = ";"  # What follows: `;` (a new line too), `&&`, `||`, `|` or `&`.
    substitutions: list[list["Command"]] = field(default_factory=list)

    @property
    def starts(self) -> list[int]:
        """Where the command proper may begin: at 0, and after each of `A=1`, `time`, `sudo`..."""
        line = "".join(word.replace("\0", " ") + "\0" for word in self.words[:64])
        starts, position = [0], 0
        while prefix := _PREFIX.match(line, position):
            position = prefix.end()
            starts.append(starts[-1] + prefix[0].count("\0"))
        return starts

    @property
    def program(self) -> str:
        """The program's base name; empty for a keyword or a bare assignment."""
        rest = self.words[self.starts[-1] :]
        return rest[0].rpartition("/")[2] if rest and not self.keyword else ""

    @property
    def args(self) -> list[str]:
        return self.words[self.starts[-1] + 1 :]

    @property
    def script(self) -> str | None:
        """The shell text that this command runs: `bash -c TEXT`, or a shell's here-document."""
        if self.program not in SHELLS:
            return None
        args = self.args
        operands = list(dropwhile(lambda arg: arg.startswith("-") or arg == "pipefail", args))
        options = " ".join(args[: len(args) - len(operands)])
        if not re.fullmatch(r"(?:(?:-[celosux]+|pipefail|--login|--norc|--noprofile) ?)*", options):
            return None
        if re.search(r"(?<!-)-\w*c", options):
            return operands[0] if operands else None
        return None if operands else self.stdin


def split(text: str) -> list[Command]:
    """The commands and keywords of `text` in order; none if a quote or `$(` is left open."""
    try:
        return _ShellReader(text).read(depth=0)
    except _Unreadable:
        return []


def pipelines(text: str) -> list[list[Command]]:
    """Every pipeline, including those inside `bash -c`, `$(...)`, loops and subshells."""
    return list(_pipelines(split(text), depth=0))


def commands(text: str) -> list[Command]:
    return [command for pipeline in pipelines(text) for command in pipeline]


def _pipelines(script: list[Command], depth: int) -> Iterator[list[Command]]:
    pipeline = []
    for command in script:
        for inner in command.substitutions:
            yield from _pipelines(inner, depth)
        if command.script and depth < MAX_DEPTH:
            yield from _pipelines(split(command.script), depth + 1)
        if command.program:
            pipeline.append(command)
        if pipeline and command.end != "|":
            yield pipeline
            pipeline = []


class _Unreadable(Exception):
    pass


class _ShellReader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def read(self, depth: int, until_bracket: bool = False) -> list[Command]:
        if depth > MAX_DEPTH:
            raise _Unreadable
        script: list[Command] = []
        documents: list[tuple[Command, str, str]] = []
        current: Command | None = None
        brackets = 0
        while self.take(_BLANK) and self.at < len(self.text):
            if redirect := self.take(_REDIRECT):
                if current is None:
                    script.append(current := Command())
                self.take(_BLANK)
                written, target = self.word(current, depth)
                if redirect[0] == "<<<":
                    current.stdin = target
                elif redirect[0] in ("<<", "<<-"):
                    documents.append((current, redirect[0], written))
                else:
                    current.redirects.append((redirect[0], target))
            elif operator := self.take(_OPERATOR):
                if current is not None:
                    current.end = {"\n": ";", "|&": "|"}.get(operator[0], operator[0])
                current = None
                while operator[0] == "\n" and documents:
                    self.document(*documents.pop(0))
            elif current is not None and self.take(_PARENTHESES):
                current.keyword, current = "function", None
            elif (bracket := self.text[self.at]) in "()":
                self.at += 1
                brackets += 1 if bracket == "(" else -1
                if brackets < 0 and until_bracket:
                    return script
                script.append(Command(keyword=bracket))
                current = script[-1] if bracket == ")" else None
            else:
                current = self.add_word(script, current, depth)
        if until_bracket:
            raise _Unreadable
        return script

    def add_word(
        self, script: list[Command], current: Command | None, depth: int
    ) -> Command | None:
        """Reads a word, and returns the command that the next word belongs to."""
        first = current is None or current.keyword in CLOSERS
        if current is None or first:
            script.append(current := Command())
        written, word = self.word(current, depth)
        if first and written in _KEYWORDS:
            current.keyword = written
            return current if written in _HEADERS | CLOSERS else None
        if written == "{" and (current.keyword == "function" or current.words == ["time"]):
            script.append(Command(keyword="{"))
            return None
        current.written.append(written)
        current.words.append(word)
        return current

    def word(self, command: Command, depth: int) -> tuple[str, str]:
        """The next word, as written and without its quotes."""
        start, parts, quoted = self.at, [], False
        while self.at < len(self.text):
            pair = self.text[self.at : self.at + 2]
            if plain := self.take(_IN_QUOTES if quoted else _PLAIN):
                parts.append(plain[0])
            elif pair[0] == '"':
                self.at += 1
                quoted = not quoted
            elif pair[0] == "\\":
                self.at += 2
                kept = quoted and pair[1:] not in '$`"\\\n'
                parts.append(pair if kept else pair[1:].strip("\n"))
            elif single := self.take(_SINGLE):
                parts.append(single[1])
            elif not quoted and (ansi := self.take(_ANSI)):
                parts.append(re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[0]), ansi[1]))
            elif old_style := self.take(_BACKTICKS):
                command.substitutions.append(_ShellReader(old_style[1]).read(depth + 1))
                parts.append(old_style[0])
            elif pair in ("$(", "<(", ">(") and not self.text.startswith("$((", self.at):
                parts.append(self.substitution(command, depth))
            elif expansion := self.take(_EXPANSION):
                parts.append(expansion[0])
            elif pair[0] in "'`$":
                raise _Unreadable
            else:
                break
        if quoted or self.at == start:
            raise _Unreadable
        return self.text[start : self.at], "".join(parts)

    def substitution(self, command: Command, depth: int) -> str:
        start = self.at
        self.at += 2
        inner = self.read(depth + 1, until_bracket=True)
        command.substitutions.append(inner)
        match inner:
            case [Command(words=["cat"], redirects=[], stdin=str(text))] if self.text[start] == "$":
                return text.rstrip("\n")  # `"$(cat <<EOF ...)"` is only a way of quoting.
        return self.text[start : self.at]

    def document(self, command: Command, operator: str, delimiter: str) -> None:
        name = re.sub(r"""['"\\]""", "", delimiter)
        tabs = r"\t*" if operator == "<<-" else ""
        last = re.compile(rf"^{tabs}{re.escape(name)}$", re.MULTILINE).search(self.text, self.at)
        end, after = last.span() if last else (len(self.text), len(self.text))
        body, self.at = self.text[self.at : end], min(after + 1, len(self.text))
        if tabs:
            body = re.sub(r"(?m)^\t+", "", body)
        if name == delimiter:
            body = re.sub(r"\\([$`\\])|\\\n", r"\1", body)
        command.stdin = body
