"""Plays the shop's days through, filing its measurements as an agent would."""

from collections.abc import Iterator
from contextlib import closing
from importlib.resources import files
from pathlib import Path

from measure_widget.demo import today, tracked
from measure_widget.demo.shop import CAMPAIGN_DAY, DAYS, SLOWDOWN_DAY, Shop
from measure_widget.demo.tracked import Fields
from measure_widget.hosts import python
from measure_widget.project import Project

NOTEBOOKS = ("tour.ipynb", "report.ipynb")
_BRANCH = "fast-cache"


def build_demo(folder: Path, store: Path) -> Project:
    shop = Shop(folder)
    with closing(shop.database):
        project = python.open(folder, store=store)
        query = project.metrics()["checkout_conversion"].query or ""
        history = [filing for _ in range(DAYS) for filing in _one_day(shop, query)]
        shop.load_test(232)
        # Cards are listed by when they were created, so these come before their own past.
        for fields in (
            *today.measurements(shop),
            tracked.conversion(shop, query),
            tracked.percentiles(shop),
            tracked.latency(shop),
        ):
            project.record(**fields)
        project.record_many(history)
        project.record(**tracked.conversion_by_device(shop))
    for name in NOTEBOOKS:
        (folder / name).write_bytes(files(__package__).joinpath(name).read_bytes())
    return project


def _one_day(shop: Shop, conversion_query: str) -> Iterator[Fields]:
    shop.next_day()
    day = shop.day
    if day > DAYS - 15 and day % 2:
        shop.git("switch", "-C", _BRANCH)
        stamp = {"branch": _BRANCH, "commit": shop.commit(f"Cache prices, day {day}")}
        shop.load_test(165)
        for fields in (tracked.latency(shop), tracked.percentiles(shop)):
            yield fields | stamp | {"measured_at": shop.time}
        shop.git("switch", "main")
    commit = shop.commit("Upgrade the serialiser" if day == SLOWDOWN_DAY else f"Day {day}")
    shop.load_test(214 if day < SLOWDOWN_DAY else 232)
    due = [tracked.latency(shop), tracked.percentiles(shop)] if day < DAYS else []
    if day % 2 == 0:
        due.append(tracked.review_grades(shop))
    if day % 7 == 0 and day < DAYS:
        due.append(tracked.conversion(shop, conversion_query))
    if day == CAMPAIGN_DAY:
        due += [
            tracked.conversion_by_device(shop),
            tracked.delivery_time(shop, "shipments"),
            tracked.order_value(shop, "USD"),
        ]
    if day == DAYS - 1:
        recent = "shipments\nWHERE order_id > (SELECT max(id) - 500 FROM orders)"
        due += [
            tracked.delivery_time(shop, recent),
            tracked.order_value(shop, "EUR"),
            today.incomplete_breakdown(shop),
        ]
    if day in (DAYS - 20, DAYS - 9):
        due.append(tracked.churn(shop))
    for fields in due:
        yield fields | {"measured_at": shop.time, "branch": "main", "commit": commit}
