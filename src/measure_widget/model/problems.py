"""Validation errors as sentences that say how to correct the input."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

_SHOWN = 5
_LISTED = 60_000
_UNION_TAGS = ("[number]", "[object]", "[key]")
_WAY_OUT = {
    "repeats": "File a random sample of them, with the value of all",
    "series": "Keep the largest and sum the rest, or split them over several measurements",
    "points": "Aggregate to a coarser step",
    "rows": "Aggregate, or keep the top rows and say so in a caveat",
    "columns": "Keep the columns that the claim rests on",
    "caveats": "Merge them, or keep those that could change a decision",
    "title": "Move the detail to the claim",
    "claim": "Move the detail to caveats or a table",
}


def explain(error: ValidationError) -> str:
    if error.error_count() > _LISTED:
        return f"It has {error.error_count():,} faults, such as unknown keys. Check its shape."
    problems = error.errors(include_url=False, include_input=False)
    lines = [_sentence(problem) for problem in problems[:_SHOWN]]
    if len(problems) > _SHOWN:
        lines.append(f"And {len(problems) - _SHOWN:,} more.")
    return "\n".join(lines)


def _sentence(problem: ErrorDetails) -> str:
    place = [step for step in problem["loc"] if step not in _UNION_TAGS]
    steps = [f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in place]
    where = "".join(steps).lstrip(".")
    text = _cause(problem, where.rpartition(".")[2])
    return f"{where}{': ' if where else ''}{text}{'' if text[-1] in '.?' else '.'}"


def _cause(problem: ErrorDetails, field: str) -> str:
    context = problem.get("ctx", {})
    match problem["type"]:
        case "missing":
            return "is required"
        case "value_error":
            return str(context["error"])
        case "too_short":
            return "is empty. Give it at least one item"
        case "extra_forbidden":
            return "unknown key"
        case "model_type" | "dict_type":
            return "must be an object"
        case "string_unicode":
            return "holds a lone surrogate, which is not text. Remove it"
        case "too_long" | "string_too_long" as kind:
            things = "items" if kind == "too_long" else "characters"
            way_out = _WAY_OUT.get(field, "Shorten it")
            return f"is over the limit of {context['max_length']:,} {things}. {way_out}"
    return problem["msg"].replace("Input should", "must")
