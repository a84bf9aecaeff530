"""Whether a program or tool that was handed a query would run it."""

import re
from itertools import pairwise
from typing import Literal

from measure_widget.analysis.shell import Command

# "maybe" counts only if the output bears it out.
Runs = Literal["yes", "maybe", "no"]


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


DATABASES = _names("""
    athena beeline bq clickhouse clickhouse-client clickhouse-local cockroach cqlsh cypher-shell
    datafusion-cli duckdb hive influx litecli logcli mariadb mongo mongosh mycli mysql osqueryi
    pgcli presto promtool psql redis-cli snow snowsql spark-sql sqlcmd sqlite sqlite-utils sqlplus
    steampipe trino usql
""")
_INTERPRETERS = _names("""
    bun deno eval hyperfine ipython julia lua node perl php pypy python R Rscript ruby tsx
    sh bash zsh dash
""")
_INERT = _names("""
    : [ [[ ack ag alias at base64 basename bat cat cd claude cmp code codex comm cp crontab cut dd
    declare diff dirname echo ed egrep emacs envsubst export false fd fgrep file find fmt fold
    gemini gh git
    grep head hexdump less local logger ls mail man md5sum mkdir more mv nano nl notify-send od
    opencode paste pbcopy pg_format pr print printenv printf read readonly rev rg rm sed set
    sha1sum sha256sum shasum shellcheck sleep sort sponge sqlfluff sqlfmt sqlformat stat strings
    tac tail tee test tmux touch tr true type typeset uniq vi vim wc which wl-copy xclip xxd yes
""")
_OURS = re.compile(r"measure[-_]widget(?:[.@=].*)?")
_NOT_RUNNING = _names("--help --version -V --dry-run --dry_run --dryrun --check --explain")
_INLINE_CODE = re.compile(r"-[A-Za-z]{0,2}[ceE]|--(?:eval|command|execute|query)")
_STATEMENT = re.compile(r"\s*[A-Za-z]+\s|-f$|--(?:file|command|execute)")
_READS_INPUT = re.compile(r"(?i)argv|stdin|input\(|commandArgs|\$[1@*]")

_OUR_TOOLS = _names("record_measurement list_measurements get_measurement get_info report_failure")
_STORING = _names("""
    add append comment create dry echo edit explain format lint memory note post put remember save
    schedule send store think thinking update upload validate write
""")
_RUNNING = _names("eval evaluate exec execute query run sql")


def program_runs(command: Command, others: list[str], from_stdin: bool) -> Runs:
    """Tells whether the command would run the query. `others` are its other arguments."""
    name = family(command.program)
    names = [family(word.rpartition("/")[2]) for word in others]
    if name in _INERT or _NOT_RUNNING.intersection(others):
        return "no"
    filers = [word for word, following in pairwise(names) if following == "record"]
    if any(map(_OURS.fullmatch, [command.program, *names[:3], *filers])):
        return "no"
    if name not in DATABASES | _INTERPRETERS:  # Such as `docker exec db psql`, or `ssh host echo`.
        known = [word for word in names if word in DATABASES | _INTERPRETERS | _INERT]
        if not known:
            return "maybe"
        name = known[0]
        if name in _INERT:
            return "no"
    pairs = pairwise(command.args)
    code = [word for flag, word in pairs if _INLINE_CODE.fullmatch(flag) and word in others]
    if command.stdin and not from_stdin and "-" in others:  # `python3 - QUERY <<EOF`
        code.append(command.stdin)
    if name == "sqlite" and not from_stdin and all(word.startswith("-") for word in others):
        return "no"  # It takes its first operand for the name of a database.
    if name in DATABASES:
        # With a statement among its arguments, a database client ignores its input.
        ignores = any(map(_STATEMENT.match, others)) and ("-f", "-") not in pairwise(others)
        return "no" if from_stdin and ignores else "yes"
    if code:
        return "yes" if any(map(_READS_INPUT.search, code)) else "no"
    return "no" if "-n" in others[:1] else "yes"


def tool_runs(server: str, tool: str, arguments: object) -> Runs:
    if server == "measure" or tool in _OUR_TOOLS:
        return "no"
    if isinstance(arguments, dict) and any(map(arguments.get, ("dry_run", "dryRun", "claim"))):
        return "no"  # With a claim it is a filing, whatever the tool is called.
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", tool)}
    if words & _STORING:
        return "no"
    return "yes" if words & _RUNNING else "maybe"


def family(program: str) -> str:
    """Drops the version from a known program's name: `python3.12` becomes `python`."""
    bare = program.rstrip("0123456789.")
    return bare if bare in DATABASES | _INTERPRETERS else program
