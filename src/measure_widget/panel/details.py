"""The small print of a run: where it came from, why it was measured so, and what it cost."""

from collections.abc import Iterator

from measure_widget.analysis.durations import spoken
from measure_widget.model.numbers import counted
from measure_widget.model.run import Run, Verification
from measure_widget.panel.tables import table_view
from measure_widget.panel.views import Block, Caveat, Caveats, Code, Items, Section, Text


def caveats(run: Run) -> Caveats:
    excluded = [f"This run is left out of trends: {run.excluded}"] if run.excluded else []
    filed = [Caveat(text=text) for text in (*excluded, *run.caveats)]
    return Caveats(items=filed + [Caveat(text=check.message, check=True) for check in run.checks])


def failure(run: Run) -> Text | None:
    text = f"✕ Measuring it again failed; these are the old numbers. {run.failure}"
    return Text(text=text, tone="bad") if run.failure else None


def origin(run: Run, shared_store: bool, is_private: bool) -> Iterator[str]:
    """Never the session or a full path. A view that is shared names no folder at all."""
    stamped = run.provenance
    if place := " @ ".join(filter(None, [run.branch, (stamped.commit or "")[:7]])):
        yield place + (" with local changes" if stamped.dirty else "")
    if run.environment:
        yield run.environment
    if is_private and stamped.folder not in (None, "."):
        yield f"in {stamped.folder}/"
    if stamped.notebook:
        yield stamped.notebook
    if shared_store and stamped.user:
        yield f"by {stamped.user}"
    if run.excluded:
        yield "excluded"


def footer(run: Run) -> Iterator[Text]:
    if run.query and (verified := verification(run)):
        yield verified
    if run.source:
        yield Text(text=f"Source: {run.source}", tone="muted")
    if run.sample and run.sample.n is not None:
        yield Text(text=f"n = {run.sample.n:,}", tone="muted")
    if run.tags:
        yield Text(text=f"Tagged {', '.join(run.tags)}", tone="muted")
    yield Text(
        text=f"defined metric: {run.metric}" if run.metric else "ad hoc metric", tone="muted"
    )


def verification(run: Run) -> Text | None:
    """`None` for a run that no agent filed: there is no transcript to look in."""
    seen = run.verification
    by = f" by {seen.program}" if seen.program else ""
    why = f". {seen.reason.rstrip('.')}" if seen.reason else ""
    match seen.status:
        case "ran" if run.run_options is not None:
            return Text(text="✓ measure-run executed the query, and filed its result", tone="good")
        case "ran":
            return _ran(seen, by)
        case "failed":
            return Text(text=f"✕ Query failed when it was run{by}{why}", tone="bad")
        case "not_seen":
            return Text(text=f"! Query not seen in the agent's session{why}", tone="warn")
        case "pending":
            return Text(text="Looking for the query in the agent's session…", tone="muted")
    if not run.provenance.session:
        return None
    return Text(text=f"Unknown whether the query ran{why}", tone="muted")


def _ran(seen: Verification, by: str) -> Text:
    text = f"Query ran as stored{by and f', with {seen.program}'}"
    if seen.numbers_found is None or not seen.numbers_total:
        return Text(text=f"✓ {text}", tone="good")
    text += f" · {seen.numbers_found:,} of {counted(seen.numbers_total, 'number')} in its output"
    if seen.numbers_found < seen.numbers_total:
        return Text(text=f"! {text}", tone="warn")
    return Text(text=f"✓ {text}", tone="good")


def sections(run: Run) -> Iterator[Section]:
    parts = {
        "query": ("Query", _query),
        "sample": ("Sample", _sample),
        "why": ("Why this way", reasons),
        "cost": ("Cost", _cost),
    }
    for key, (label, make) in parts.items():
        if blocks := list(make(run)):
            yield Section(key=key, label=label, blocks=blocks)


def _query(run: Run) -> Iterator[Block]:
    if run.query:
        yield Code(label="Query, as filed", text=run.query)
    if run.query and run.run_options is not None:
        yield Code(label="To measure it again", text=run.to_rerun)
    for check in run.checks:
        if check.detail:
            yield Code(label=check.message, text=check.detail, diff=True)
    start, end = run.verification.started_at, run.verification.finished_at
    if start and end:
        took = spoken((end - start).total_seconds(), digits=2)
        yield Text(text=f"Run at {start:%Y-%m-%d %H:%M:%S} UTC, in {took}.", tone="muted")


def _sample(run: Run) -> Iterator[Block]:
    facts = run.sample.model_dump(mode="json", exclude_none=True) if run.sample else {}
    if facts.keys() - {"n"}:
        items = [Text(text=f"{name.replace('_', ' ')}: {fact}") for name, fact in facts.items()]
        yield Items(label="Sample", items=items)


def reasons(run: Run) -> Iterator[Block]:
    for decision in run.decisions:
        items = [Text(label="Chosen:", text=decision.chosen)]
        items += [Text(label="Because:", text=decision.reasoning)] if decision.reasoning else []
        items += [
            Text(label="Rejected:", text=": ".join(filter(None, [it.option, it.reason])))
            for it in decision.alternatives
        ]
        yield Items(label=decision.question or "Decision", items=items)
    if looking_back := run.retrospective:
        confidence = looking_back.confidence
        for label, text in {
            "Summary:": looking_back.summary,
            "Approach:": looking_back.approach,
            "Confidence:": None if confidence is None else f"{confidence:.0%}",
        }.items():
            if text:
                yield Text(label=label, text=text)
        if looking_back.learnings:
            yield Items(label="Learned", items=[Text(text=it) for it in looking_back.learnings])


def _cost(run: Run) -> Iterator[Block]:
    if spent := run.tokens:
        yield Text(
            text="Tokens that the agent spent since the request, or since its previous filing.",
            tone="muted",
        )
        counts = [spent.input, spent.output, spent.cache_read, spent.cache_write]
        yield table_view("Tokens", ["Input", "Output", "Cache read", "Cache write"], [counts])
