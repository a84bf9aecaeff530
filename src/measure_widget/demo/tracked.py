"""The demo's measurements that are taken again and again, as the shop's days pass."""

import subprocess
from typing import Any

from measure_widget.demo.shop import Shop

SOURCE = "shop.db (demo data)"
LAST_WEEK = "WHERE day > date((SELECT max(day) FROM visits), '-7 days')"

Fields = dict[str, Any]


def latency(shop: Shop) -> Fields:
    query = "SELECT round(avg(ms), 1) FROM requests"
    [(ms,)] = shop.rows(query)
    decision = {
        "question": "Which requests count?",
        "chosen": "The load test's",
        "reasoning": "Its traffic is the same on every commit.",
        "alternatives": [
            {"option": "Production logs", "reason": "They move with the time of day."}
        ],
    }
    return {
        "title": "Checkout latency",
        "claim": f"A checkout request takes {ms:.0f} ms on average under the load test.",
        "value": ms,
        "unit": "ms",
        "higher_is_better": False,
        "query": query,
        "source": SOURCE,
        "caveats": ["One laptop, on mains power.", "The payment provider is stubbed."],
        "decisions": [decision],
    }


def percentiles(shop: Shop) -> Fields:
    query = "SELECT ms FROM requests ORDER BY ms"
    timings = [ms for (ms,) in shop.rows(query)]
    values = {f"p{rank}": round(timings[len(timings) * rank // 100], 1) for rank in (50, 90, 99)}
    return {
        "title": "Checkout percentiles",
        "claim": f"The p99 is {values['p99']:.0f} ms.",
        "values": values,
        "unit": "ms",
        "higher_is_better": False,
        "query": query,
        "source": SOURCE,
    }


def conversion(shop: Shop, query: str) -> Fields:
    [(percent,)] = shop.rows(query)
    return {
        "title": "Checkout conversion",
        "claim": f"{percent:.1f}% of the last week's visits ended in an order.",
        "value": percent,
        "metric": "checkout_conversion",
    }


def conversion_by_device(shop: Shop) -> Fields:
    query = (
        f"SELECT device, 100.0 * avg(bought), count(*) FROM visits\n{LAST_WEEK}\nGROUP BY device"
    )
    rows = shop.rows(query)
    rates = " and ".join(f"{rate:.1f}% on {device}" for device, rate, _ in rows)
    segments = [{"name": name, "value": rate, "weight": visits} for name, rate, visits in rows]
    return {
        "title": "Checkout conversion, by device",
        "claim": f"Conversion is {rates}.",
        "breakdown": {"by": "device", "segments": segments},
        "parent": "checkout-conversion",
        "unit": "%",
        "higher_is_better": True,
        "query": query,
        "source": SOURCE,
    }


def review_grades(shop: Shop) -> Fields:
    query = (
        "SELECT dimension, grade, second_grade FROM reviews\n"
        "WHERE day = (SELECT max(day) FROM reviews)"
    )
    rows = shop.rows(query)
    scores = {name: grade for name, grade, _ in rows}
    return {
        "title": "Review grades",
        "claim": f"The latest review gave testing {scores['Testing']} "
        f"and security {scores['Security']}.",
        "scorecard": {
            "scores": scores,
            "second_opinion": {name: grade for name, _, grade in rows if grade} or None,
            "outcome": "approve" if max(scores.values()) < "C" else "revise",
        },
        "query": query,
        "source": SOURCE,
    }


def delivery_time(shop: Shop, rows: str) -> Fields:
    query = f"SELECT round(avg(hours), 1), count(*), count(*) - count(hours)\nFROM {rows}"
    [(hours, count, missing)] = shop.rows(query)
    return {
        "id": "delivery-time",
        "title": "Delivery time",
        "claim": f"A parcel takes {hours:.0f} hours to arrive.",
        "value": hours,
        "unit": "h",
        "sample": {"n": count, "missing": missing},
        "query": query,
        "source": SOURCE,
    }


def order_value(shop: Shop, unit: str) -> Fields:
    query = "SELECT round(avg(total), 2) FROM orders"
    return {
        "title": "Order value",
        "claim": "The mean order, before tax. Its currency label was corrected in the second run.",
        "value": shop.rows(query)[0][0],
        "unit": unit,
        "query": query,
        "source": SOURCE,
    }


def churn(shop: Shop) -> Fields:
    query = "git log --format= --name-only | sort | uniq -c | sort -rn | head -4"
    output = subprocess.check_output(query, shell=True, cwd=shop.folder, text=True)
    ranking = [line.split()[::-1] for line in output.splitlines()]
    return {
        "title": "Files that change most",
        "question": "Where should the next refactoring go?",
        "claim": f"{ranking[0][0]} changed {ranking[0][1]} times, more than any other file.",
        "chart": {
            "kind": "bar",
            "y_label": "Commits",
            "series": [{"name": "Commits", "points": [{"x": x, "y": y} for x, y in ranking]}],
        },
        "query": query,
        "source": "git log (demo data)",
        "caveats": ["Renames count as new files."],
        "stale_after": "7d",
    }
