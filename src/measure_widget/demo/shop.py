"""Demo data: a small online shop's repository and database, which grow day by day."""

import random
import sqlite3
import subprocess
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from measure_widget.model.times import now

DAYS = 42
SLOWDOWN_DAY = 26
CAMPAIGN_DAY = DAYS - 7

_SCHEMA = """
CREATE TABLE requests (day TEXT, ms REAL);
CREATE TABLE visits (day TEXT, device TEXT, bought INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, day TEXT, product TEXT, items INTEGER, total REAL);
CREATE TABLE shipments (order_id INTEGER, hours REAL);
CREATE TABLE surveys (day TEXT, would_return INTEGER);
CREATE TABLE reviews (day TEXT, dimension TEXT, grade TEXT, second_grade TEXT);
"""
_METRICS = """\
# Demo data.
metrics:
  checkout_conversion:
    description: The share of the last seven days' visits that ended in an order.
    query: |
      SELECT round(100.0 * avg(bought), 2) FROM visits
      WHERE day > date((SELECT max(day) FROM visits), '-7 days')
    unit: "%"
    higher_is_better: true
    source: shop.db (demo data)
    caveats: [Bots are not filtered out.]
    dimensions: [device]
    stale_after: 7d
"""
_FILES = {"checkout/routes.py": 9, "cart/pricing.py": 5, "tests/conftest.py": 4, "settings.py": 3}
_RARE_FILES = {"search/index.py": 1, "accounts/login.py": 1}
_PRICES = {"Desk lamp": 39, "Notebook": 6, "Backpack": 74, "Kettle": 45, "Headphones": 129}
_GRADES = ("D", "C-", "C", "C+", "B-", "B", "B+", "A-", "A")


class Shop:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.day = 0
        self._random = random.Random(7)
        self._start = now() - timedelta(days=DAYS, minutes=5)
        (folder / ".measure").mkdir(parents=True)
        (folder / ".measure" / "metrics.yml").write_text(_METRICS, encoding="utf-8")
        (folder / ".gitignore").write_text(
            "shop.db\n*.ipynb\n.ipynb_checkpoints\n", encoding="utf-8"
        )
        self.git("init", "-b", "main")
        self.database = sqlite3.connect(folder / "shop.db")
        self.database.executescript(_SCHEMA)

    @property
    def time(self) -> datetime:
        return self._start + timedelta(days=self.day)

    def rows(self, query: str) -> list[Any]:
        return self.database.execute(query).fetchall()

    def git(self, *args: str) -> str:
        settings = ("user.name=Demo data", "user.email=demo@example.invalid", "commit.gpgsign=0")
        options = [
            word for setting in (*settings, "core.hooksPath=none") for word in ("-c", setting)
        ]
        done = subprocess.run(
            ["git", *options, *args], cwd=self.folder, check=True, capture_output=True, text=True
        )
        return done.stdout.strip()

    def commit(self, message: str) -> str:
        weights = _FILES | _RARE_FILES
        for name in self._random.choices(list(weights), list(weights.values()), k=2):
            path = self.folder / name
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"# Demo data. {message}\n", encoding="utf-8")
        self.git("add", ".")
        self.git("commit", "-m", message, "--date", self.time.isoformat())
        return self.git("rev-parse", "HEAD")

    def load_test(self, typical_ms: float) -> None:
        """Replace the timings of requests with those of a new test."""
        self.database.execute("DELETE FROM requests")
        timings = [(typical_ms * self._random.lognormvariate(0, 0.1),) for _ in range(200)]
        self._add("requests", timings)

    def next_day(self) -> None:
        self.day += 1
        draw = self._random
        # A campaign brings many mobile visitors: both devices convert better, the total worse.
        traffic = (("desktop", 600, 42), ("mobile", 400, 10))
        if self.day > CAMPAIGN_DAY:
            traffic = (("desktop", 300, 22), ("mobile", 700, 23))
        for device, visits, buyers in traffic:
            buyers += draw.randint(-2, 2)
            self._add("visits", [(device, int(n < buyers)) for n in range(visits)])
            for product in draw.choices(list(_PRICES), k=buyers):
                items = draw.randint(1, 4)
                values = (self._date, product, items, _PRICES[product] * items)
                order = self.database.execute(
                    "INSERT INTO orders VALUES (NULL, ?, ?, ?, ?)", values
                )
                for _ in range(draw.choice((1, 1, 2))):
                    hours = draw.gauss(30, 6) if draw.random() < 0.7 else None
                    self.database.execute(
                        "INSERT INTO shipments VALUES (?, ?)", (order.lastrowid, hours)
                    )
        if self.day % 3 == 0:
            self._add("surveys", [(int(draw.random() < 0.8),)])
        late = self.day / DAYS
        for dimension, level in (
            ("Testing", 8 - 5 * late),
            ("Design", 6),
            ("Security", 3 + 4 * late),
        ):
            first, second = (_GRADES[min(8, round(draw.gauss(level, 0.7)))] for _ in range(2))
            self._add("reviews", [(dimension, first, second if self.day % 4 == 0 else None)])
        self.database.commit()

    @property
    def _date(self) -> str:
        return self.time.date().isoformat()

    def _add(self, table: str, rows: list[Any]) -> None:
        marks = ", ".join("?" * (len(rows[0]) + 1))
        dated = [(self._date, *row) for row in rows]
        self.database.executemany(f"INSERT INTO {table} VALUES ({marks})", dated)
