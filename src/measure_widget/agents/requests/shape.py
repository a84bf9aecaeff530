"""The layout of a run's data without its numbers, so that an agent has none to copy."""

from typing import Any

from pydantic import BaseModel

from measure_widget.model.content import Content
from measure_widget.model.traits import MEASURED, Placeholder, fields_with


def shape_of(run: Content) -> dict[str, Any]:
    return _fields(run, fields_with(Content, MEASURED))


def _fields(model: BaseModel, names: tuple[str, ...]) -> dict[str, Any]:
    shape = {}
    for name in names:
        if (value := getattr(model, name)) is not None:
            notes = type(model).model_fields[name].metadata
            text = next((it.text for it in notes if isinstance(it, Placeholder)), None)
            if text is None:
                shape[name] = _shape(value)
            else:
                shape[name] = dict.fromkeys(value, text) if isinstance(value, dict) else text
    return shape


def _shape(value: Any) -> Any:
    """Text is a name or a setting, and stays. A list of data is described by its items."""
    if isinstance(value, BaseModel):
        return _fields(value, tuple(type(value).model_fields))
    if isinstance(value, dict):
        return {name: _shape(item) for name, item in value.items()}
    if isinstance(value, list):
        return _items(value)
    return value if isinstance(value, str | bool) else "number"


def _items(items: list[Any]) -> Any:
    if not items or isinstance(items[0], list):
        return "[[cell]]"
    if not isinstance(items[0], BaseModel):
        return items if any(isinstance(item, str) for item in items) else "[number]"
    if any(isinstance(part, list) for _, part in items[0]):
        return [_shape(item) for item in items]
    keys = dict.fromkeys(name for item in items for name, part in item if part is not None)
    return f"[{{{', '.join(keys)}}}]"
