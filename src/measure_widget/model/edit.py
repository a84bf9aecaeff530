"""An edit: a later change to a run or a measurement. Edits are only ever added."""

from collections.abc import Iterable
from datetime import datetime
from hashlib import sha256
from typing import Any

from pydantic import ConfigDict, Field
from pydantic_core import to_json

from measure_widget.model.fields import Model, Moment, Name

RUN_FIELDS = ("note", "excluded", "verification", "tokens", "renamed_to", "failure")
"""The fields of a run that come from edits. None of them is stored with the run itself."""
TRASHED = "trashed"
"""The field of a measurement that says whether it is in the trash."""


class Edit(Model):
    """Sets one field. Of two edits of a field the later wins, or else the greater id."""

    model_config = ConfigDict(extra="allow")  # What a later version adds is kept.

    id: Name
    at: Moment
    field: Name
    value: Any = None
    undated: bool = Field(False, exclude_if=lambda undated: not undated)
    """It came with its run, or from format 1, which kept no times. `at` is then the run's."""

    @classmethod
    def given(cls, target: str, at: datetime, field: str, value: Any) -> "Edit":
        """For what a run or measurement arrived with. Every store makes the same edit of it."""
        digest = sha256(to_json([target, at, field, value])).hexdigest()[:32]
        return cls.model_construct(id=digest, at=at, field=field, value=value, undated=True)


def winners(edits: Iterable[Edit]) -> dict[str, Edit]:
    """The edit that holds for each field."""
    ordered = sorted(edits, key=lambda edit: (edit.at, edit.id))
    held = {edit.field: edit for edit in ordered}
    if "note" in held and held["note"].undated:  # Which is later is not known, so none is lost.
        texts = {str(edit.value) for edit in ordered if edit.field == "note" and edit.value}
        held["note"] = held["note"].model_copy(update={"value": "\n".join(sorted(texts)) or None})
    return held


def in_force(edits: Iterable[Edit]) -> list[Edit]:
    """What others may be given: no edit that was replaced, and nothing that we do not know."""
    held = (edit for edit in winners(edits).values() if edit.field in (*RUN_FIELDS, TRASHED))
    return [
        Edit.model_construct(**{name: getattr(edit, name) for name in Edit.__pydantic_fields__})
        for edit in held
    ]
