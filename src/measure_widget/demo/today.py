"""The demo's measurements that are taken once. Several make a mistake, for a check to catch."""

from collections.abc import Iterator
from typing import Any

from measure_widget.demo.shop import Shop
from measure_widget.demo.tracked import LAST_WEEK, SOURCE, Fields


def measurements(shop: Shop) -> Iterator[Fields]:
    """Arguments for `record`, from the bottom of the panel to its top."""
    for measure in (_wrong_conversion, _survey, _revenue, _basket, _sales, _visits):
        yield measure(shop) | {"source": SOURCE}


def _records(shop: Shop, query: str) -> list[dict[str, Any]]:
    cursor = shop.database.execute(query)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


def _wrong_conversion(shop: Shop) -> Fields:
    query = f"SELECT round(100.0 * avg(bought), 2) FROM visits\n{LAST_WEEK} AND device = 'desktop'"
    return {
        "title": "Conversion, for the board",
        "claim": "Conversion is 9.8% (a planted mistake: the query says otherwise).",
        "value": shop.rows(query)[0][0],
        "metric": "checkout_conversion",
        "query": query,
    }


def incomplete_breakdown(shop: Shop) -> Fields:
    query = (
        "SELECT product AS name, avg(total) AS value, count(*) AS weight FROM orders\n"
        "WHERE total > 50 GROUP BY 1"
    )
    return {
        "title": "Order value, by product",
        "claim": "Headphones lead (a planted mistake: small orders are missing).",
        "breakdown": {"by": "product", "segments": _records(shop, query)},
        "parent": "order-value",
        "unit": "EUR",
        "query": query,
        "source": SOURCE,
    }


def _survey(shop: Shop) -> Fields:
    query = "SELECT round(100.0 * avg(would_return)), count(*) FROM surveys"
    [(percent, answers)] = shop.rows(query)
    return {
        "title": "Would buy again",
        "claim": f"{percent:.0f}% of those who answered would buy again.",
        "value": percent,
        "unit": "%",
        "sample": {"n": answers},
        "query": query,
        "caveats": ["Only buyers were asked."],
    }


def _revenue(shop: Shop) -> Fields:
    joined = "orders o JOIN shipments s ON s.order_id = o.id"
    query = (
        "SELECT o.product AS Product, sum(o.total) AS Revenue, round(avg(s.hours), 1) AS Hours\n"
        f"FROM {joined}\nGROUP BY 1 ORDER BY 2 DESC"
    )
    data = _records(shop, query)
    before, after = (shop.rows(f"SELECT count(*) FROM {rows}")[0][0] for rows in ("orders", joined))
    return {
        "title": "Revenue and delivery, by product",
        "claim": f"{data[0]['Product']} bring the most revenue.",
        "data": data,
        "sample": {"rows_before_join": before, "rows_after_join": after},
        "query": query,
    }


def _basket(shop: Shop) -> Fields:
    query = (
        "SELECT sum(items) AS Items, sum(total) AS Revenue FROM orders\nGROUP BY day ORDER BY day"
    )
    return {
        "title": "Items sold against revenue",
        "claim": "Days that sell more items take more money.",
        "data": _records(shop, query),
        "kind": "point",
        "query": query,
    }


def _sales(shop: Shop) -> Fields:
    query = (
        "SELECT date(day, '-6 days', 'weekday 1') AS Week, count(*) AS Orders FROM orders\n"
        "GROUP BY 1 ORDER BY 1"
    )
    return {
        "title": "Orders a week",
        "claim": "Orders hold steady until the last week.",
        "data": _records(shop, query)[1:],
        "kind": "area",
        "query": query,
        "caveats": ["The first week is left out: the shop opened during it."],
    }


def _visits(shop: Shop) -> Fields:
    query = (
        "SELECT day AS Day, device AS Device, sum(bought) AS Buyers FROM visits\n"
        "WHERE day < (SELECT max(day) FROM visits) GROUP BY 1, 2"
    )
    return {
        "title": "Buyers a day, by device",
        "question": "Did the mobile campaign bring buyers?",
        "claim": "Since the campaign, mobile brings about as many buyers as desktop.",
        "data": _records(shop, query),
        "series": "Device",
        "kind": "line",
        "query": query,
    }
