"""The figures in docs/performance.md. Each stands between a pair of comments with its name."""

import os
import platform
import re
import sqlite3
from datetime import UTC, datetime
from pathlib import Path

import psutil

from benchmarks import peers
from support import CHECKOUT

PAGE = CHECKOUT / "docs/performance.md"


def replace(text: str, name: str, content: str) -> str:
    between = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", re.DOTALL)
    text, count = between.subn(lambda _: f"{content}\n", text)
    if count != 1:
        raise SystemExit(f"{PAGE.name} needs the lines <!-- {name} --> and <!-- /{name} -->, once.")
    return text


def write(name: str, content: str) -> None:
    PAGE.write_text(replace(PAGE.read_text(encoding="utf-8"), name, content), encoding="utf-8")


def machine() -> str:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = ", ".join(re.sub("==|@", " ", pin) for pin in peers.pins())
    return (
        f"Measured on {datetime.now(UTC):%Y-%m-%d}: {os.cpu_count()} cores of "
        f"{cpu[1] if cpu else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB of memory, {platform.system()}, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}.\n"
        f"Peers: {versions}."
    )
