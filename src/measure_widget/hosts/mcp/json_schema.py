"""A model's JSON schema, made small and plain.

Codex strips every description from a large schema, and drops limits from any. Several clients do
not follow references. So guidance is in the tool's description, and validation in the model.
"""

from typing import Any

from pydantic import BaseModel

Json = dict[str, Any]
_ORDER = ("string", "number", "integer", "boolean", "object", "array", "null")


def plain_schema(model: type[BaseModel], without: tuple[str, ...] = ()) -> Json:
    whole = model.model_json_schema()
    schema = _plain(whole, whole.get("$defs", {}), required=True)
    for name in without:
        del schema["properties"][name]
    return schema


def _plain(schema: Json, definitions: Json, required: bool) -> Json:
    if "$ref" in schema:
        return _plain(definitions[schema["$ref"].rpartition("/")[2]], definitions, required)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return _any_of([_plain(it, definitions, required) for it in choices], required)
    plain: Json = {key: schema[key] for key in ("type", "enum", "required") if key in schema}
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            plain[key] = _plain(schema[key], definitions, required=True)
    if "properties" in schema:
        plain["properties"] = {
            name: _plain(part, definitions, name in schema.get("required", ()))
            for name, part in schema["properties"].items()
        }
    return plain


def _any_of(choices: list[Json], required: bool) -> Json:
    """What is optional can be left out, and so need not allow `null`."""
    by_type = {it["type"]: it for choice in choices for it in choice.get("anyOf", [choice])}
    if "number" in by_type:
        by_type.pop("integer", None)
    if not required and len(by_type) > 1:
        by_type.pop("null", None)
    kept = [by_type[name] for name in _ORDER if name in by_type]
    return kept[0] if len(kept) == 1 else {"anyOf": kept}
