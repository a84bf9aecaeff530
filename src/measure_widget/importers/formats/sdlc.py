"""sdlc-skills' `RUN-*.json` and `all-runs.jsonl`: a test suite's pass rate, tokens and cost."""

from collections.abc import Iterator
from typing import Any

import msgspec

from measure_widget.importers.entry import Entry, Finite, derived_id, draft
from measure_widget.importers.source import SkipError, Source
from measure_widget.model.numbers import counted, format_number, format_quantity

# What the title says, and the caveat. A title of its own keeps each kind on a card of its own.
_UNSCOPED = (
    "all sessions",
    "Unscoped: this run's tokens and cost cover every session on the machine, not only its own. "
    "They are not compared with scoped runs.",
)
_SUBAGENTS = (
    "sub-agents only",
    "Partial coverage: only sub-agents were metered, so this run's full tokens and cost are "
    "unknown. They are not compared with scoped runs.",
)
_PARTIAL = (
    "partial coverage",
    "Partial coverage: not all of this run's tokens could be attributed. "
    "Its tokens and cost are not compared with scoped runs.",
)
_UNKNOWN = (
    "unknown coverage",
    "The file does not say which sessions this run's tokens and cost cover. "
    "They are not compared with scoped runs.",
)
_FINAL_REQUEST = "A test case's tokens are the size of its last request, not what it spent."
_FLOOR = "sdlc-skills reports the token total as a lower bound."


class SdlcSession(msgspec.Struct):
    tokens_coverage: str | None = None
    tokens_attribution: str | None = None
    total_tokens: int | None = None
    total_tokens_is_floor: bool | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cost_usd: Finite | None = None


class SdlcCase(msgspec.Struct):
    tc_id: str
    result: str | None = None
    duration_ms: Finite | None = None
    tokens: int | None = None
    tool_uses: int | None = None


class SdlcSummary(msgspec.Struct):
    total: int | None = None
    pass_rate: Finite | None = None


class SdlcRecord(msgspec.Struct):
    run_id: str
    date: str
    session: SdlcSession
    summary: SdlcSummary
    tcs: list[SdlcCase]
    suite: str = "unknown-suite"
    model: str | None = None
    environment: str | None = None


def matches(outline: dict[str, Any], source: Source) -> bool:
    if source.path.name.endswith(".tokenomics.json"):
        raise SkipError("is a tokenomics report. Import the run's file in reports/metrics")
    return {"run_id", "session"} <= outline.keys() and bool({"tcs", "suite"} & outline.keys())


def read(source: Source) -> Iterator[Entry]:
    return source.convert(source.records(), SdlcRecord, _entries)


def _entries(record: SdlcRecord) -> Iterator[Entry]:
    scope, caveat = _coverage(record.session) or ("", "")
    facts = [record.run_id, record.model, record.environment]
    shared = {
        "source": f"sdlc-skills {', '.join(filter(None, facts))}",
        "measured_at": record.date,
    }
    measures = dict(_measures(record, f" ({scope})" if scope else ""))
    if not measures:
        raise SkipError("has no pass rate, tokens or cost")
    # Run numbers restart in each folder, so the run's name alone is not unique.
    mark = derived_id(record.date, record.suite)[:8]
    for name, fields in measures.items():
        fields["caveats"] = [caveat, *fields.get("caveats", ())]
        yield Entry(draft(f"{record.run_id}-{name}-{mark}", shared | fields))


def _coverage(session: SdlcSession) -> tuple[str, str] | None:
    if session.tokens_coverage == "full_session":
        return None if session.tokens_attribution in (None, "complete") else _PARTIAL
    kinds = {"full_session_unscoped": _UNSCOPED, "subagents_only": _SUBAGENTS}
    return kinds.get(session.tokens_coverage or "", _UNKNOWN)


def _measures(record: SdlcRecord, scope: str) -> Iterator[tuple[str, dict[str, Any]]]:
    session = record.session
    if session.cost_usd is not None:
        yield (
            "cost",
            {
                "title": f"{record.suite} suite: cost{scope}",
                "claim": f"The reported cost is {format_quantity(session.cost_usd, 'USD')}.",
                "value": session.cost_usd,
                "unit": "USD",
                "higher_is_better": False,
            },
        )
    if session.total_tokens is not None:
        yield "tokens", {"title": f"{record.suite} suite: tokens{scope}"} | _tokens(session)
    if record.summary.pass_rate is not None:
        yield "pass-rate", _pass_rate(record, record.summary.pass_rate)


def _tokens(session: SdlcSession) -> dict[str, Any]:
    kinds = {
        "Input": session.input_tokens,
        "Output": session.output_tokens,
        "Cache read": session.cache_read_input_tokens,
        "Cache write": session.cache_creation_input_tokens,
    }
    return {
        "claim": f"{session.total_tokens:,} tokens were reported, cached ones included.",
        "value": session.total_tokens,
        "unit": "tokens",
        "higher_is_better": False,
        "caveats": [_FLOOR] if session.total_tokens_is_floor else [],
        "table": {"columns": list(kinds), "rows": [list(kinds.values())]},
    }


def _pass_rate(record: SdlcRecord, rate: float) -> dict[str, Any]:
    total = record.summary.total or len(record.tcs)
    rows = [
        # 0 tokens means that none were reported.
        [
            it.tc_id,
            it.result,
            it.duration_ms and it.duration_ms / 1e3,
            it.tokens or None,
            it.tool_uses,
        ]
        for it in record.tcs
    ]
    return {
        "title": f"{record.suite} suite: pass rate",
        "claim": f"{format_number(rate)}% of {counted(total, 'test case')} passed.",
        "value": rate,
        "unit": "%",
        "higher_is_better": True,
        "sample": {"n": total},
        "caveats": [_FINAL_REQUEST] if any(case.tokens for case in record.tcs) else [],
        "table": {"columns": ["Case", "Result", "Seconds", "Tokens", "Tool uses"], "rows": rows},
    }
