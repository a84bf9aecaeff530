"""A session's usage in words, and as a filing."""

from typing import Any

from measure_widget.agents.transcripts.session import FORMATS
from measure_widget.agents.transcripts.usage import TokenCounts, Usage

COLUMNS = ["Turns", "Input", "Output", "Cache read", "Cache write", "Total"]
DEFAULT_TITLE = "Tokens per agent session"
_LISTED_TOOLS = 5
_FILED_ROWS = 200


def counts(spent: TokenCounts) -> list[int]:
    """Returns the counts in the order of `COLUMNS`."""
    return [spent.turns, *spent.tokens, spent.total]


def source(usage: Usage) -> str:
    label = next(each.LABEL for each in FORMATS if usage.client == each.CLIENT)
    return f"{label} session {usage.session}"


def findings(usage: Usage) -> list[str]:
    tools = [f"{name[:60]} {count:,}" for name, count in usage.by_tool.items()]
    listed = ", ".join(tools[:_LISTED_TOOLS])
    if len(tools) > _LISTED_TOOLS:
        listed += ", …"
    lines = [
        f"Tool calls: {usage.tool_calls:,}{f' ({listed})' if tools else ''}.",
        f"Sub-agent dispatches: {usage.dispatches:,}.",
    ]
    if usage.total:
        lines.append(f"Cache-read share of tokens: {usage.cache_read_token_share:.1%}.")
        lines.append(f"Orchestrator's share of tokens: {usage.orchestrator_token_share:.1%}.")
    if usage.cost_usd is not None:
        lines.append(f"Cost, as the client reports it: ${usage.cost_usd:,.4f}.")
    return lines


def caveats(usage: Usage) -> list[str]:
    notes = []
    if usage.side_requests is None:
        notes.append(
            "A lower bound: the client's side requests, such as for a title, are left out."
        )
    elif side := sum(usage.side_requests.values()):
        notes.append(f"The client's side requests, such as for a title, took {side:,} more tokens.")
    if usage.unread_lines:
        notes.append(unread_warning(usage))
    return notes


def unread_warning(usage: Usage) -> str:
    return f"Transcript lines that were damaged or too long to read: {usage.unread_lines:,}."


def filing_fields(usage: Usage, id: str | None, title: str | None) -> dict[str, Any]:
    """The filing has no query: a session's id in one would break the trend at every run."""
    rows: list[list[object]] = [["all", "", *counts(usage)]]
    for kind, parts in (("model", usage.by_model), ("agent", usage.by_agent)):
        largest = sorted(parts.items(), key=lambda part: -part[1].total)[:_FILED_ROWS]
        rows += [[kind, name, *counts(spent)] for name, spent in largest]
    return {
        "id": id,
        "title": title or DEFAULT_TITLE,
        "claim": f"The session spent {usage.total:,} tokens in {usage.turns:,} turns.",
        "source": " ".join([f"{source(usage)}.", *findings(usage)]),
        "value": usage.total,
        "unit": "tokens",
        "table": {"columns": ["By", "Name", *COLUMNS], "rows": rows},
        "caveats": [
            "Tokens of all kinds are added up, though their prices differ.",
            *caveats(usage),
        ],
    }
