"""What the panel shows, ready to draw. Every string is literal text, never markup."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from measure_widget.model.numbers import counted
from measure_widget.model.times import now

Tone = Literal["plain", "muted", "good", "bad", "warn"]


class View(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_serialization_defaults_required=True, defer_build=True
    )


class Text(View):
    kind: Literal["text"] = "text"
    text: str
    label: str | None = None
    tone: Tone = "plain"


class Headline(View):
    """A single number, large."""

    kind: Literal["headline"] = "headline"
    value: str
    unit: str | None = None
    note: Text | None = None


class Figure(View):
    """A Plotly figure, whose strings are already escaped for Plotly."""

    kind: Literal["figure"] = "figure"
    label: str
    data: list[dict[str, Any]]
    layout: dict[str, Any]
    height: int
    wide: dict[str, Any] = {}
    """Parts of the layout, `height` among them, that differ where there is room."""
    table: "SkipJsonSchema[Callable[[], TableBlock] | None]" = Field(None, exclude=True)
    """Makes what stands in for it where nothing can be drawn, if no section does."""


class Cell(View):
    """A cell that sorts by `value`, or has a tone."""

    text: str
    value: float | None = None
    tone: Tone = "plain"


class Column(View):
    name: str
    numeric: bool = False


class TableBlock(View):
    kind: Literal["table"] = "table"
    label: str
    columns: list[Column]
    rows: list[list[str | Cell]]
    is_timeline: SkipJsonSchema[bool] = Field(False, exclude=True)
    """Its rows are oldest first, so where there is room for only some, the last ones matter."""

    def cut(self, limit: int | None) -> tuple[list[list[str | Cell]], str]:
        """So many rows, and words for the others."""
        left = len(self.rows) - (limit or len(self.rows))
        if left <= 0:
            return self.rows, ""
        if self.is_timeline:
            return self.rows[left:], counted(left, "earlier row")
        return self.rows[:limit], counted(left, "more row")


class Code(View):
    kind: Literal["code"] = "code"
    label: str
    text: str
    diff: bool = False


class Items(View):
    kind: Literal["items"] = "items"
    label: str
    items: list[Text]


class Caveat(View):
    text: str
    check: bool = False


class Caveats(View):
    kind: Literal["caveats"] = "caveats"
    items: list[Caveat]


class NumberRow(View):
    """A named number. Without `blocks`, the panel asks for them when the row is opened."""

    name: str
    value: str
    notes: list[Text]
    sparkline: list[int]
    """Its recent values, as heights from 0 to 100."""
    opens: bool
    blocks: "list[Block] | None" = None


class NumberRows(View):
    """If there are fewer `rows` than `total`, the section `numbers` has them all."""

    kind: Literal["numbers"] = "numbers"
    rows: list[NumberRow]
    total: int

    def as_table(self) -> TableBlock:
        """For where nothing can be drawn or opened."""
        columns = [Column(name="Name"), Column(name="Value", numeric=True)]
        rows: list[list[str | Cell]] = [[row.name, row.value] for row in self.rows]
        if any(row.notes for row in self.rows):
            columns.append(Column(name="Change"))
            for cells, row in zip(rows, self.rows, strict=True):
                cells.append(" · ".join(note.text for note in row.notes))
        return TableBlock(label="Numbers", columns=columns, rows=rows)


Block = Text | Headline | Figure | TableBlock | NumberRows | Code | Items | Caveats


class ChangeBar(View):
    """A change and its interval, as places from 0 to 100. No change is at 50."""

    low: float
    at: float
    high: float


class ChangeRow(View):
    """One quantity of a branch against its base."""

    label: str
    base: str = ""
    value: str
    change: str = ""
    interval: str = ""
    bar: ChangeBar | None = None
    verdict: Text


class Section(View):
    """A collapsed part of a card. Without `blocks`, the panel asks for them when it is opened."""

    key: str
    label: str
    blocks: list[Block] | None = None
    open: bool = False


class Action(View):
    """A button. Pressing it sends an `act` request with this name, id and arguments."""

    label: str
    name: str
    id: str | None = None
    args: dict[str, str] = {}
    danger: bool = False


class RunView(View):
    run_id: str
    measured_at: datetime
    meta: list[str]
    value: str | None = None
    claim: str
    note: str | None = None
    failure: Text | None = None
    blocks: list[Block]
    sections: list[Section]
    footer: list[Text]
    actions: list[Action] = []


class CardView(View):
    """One card. If it could not be read, it has only an id, a title and `error`."""

    id: str
    title: str
    created_at: datetime | None = None
    question: str | None = None
    latest: RunView | None = None
    run_count: int = 0
    stale_at: datetime | None = None
    rerunnable: bool = False
    unsettled: str | None = None
    """What Confirm would settle."""
    actions: list[Action] = []
    error: str | None = None

    def is_stale(self) -> bool:
        return self.stale_at is not None and self.stale_at <= now()


class Activity(View):
    """Where a request to an agent stands. `since` is set while it is being waited for."""

    status: Text
    since: datetime | None = None
    actions: list[Action] = []


class StaleList(View):
    """Cards go stale by the clock, so whoever draws this counts those whose time has passed."""

    kind: Literal["stale"] = "stale"
    times: list[datetime]
    items: list[Text]
    """The cards of the first few times."""


class Header(View):
    project: str
    count: int
    matching: int
    """How many of those the reader's search and branch choose."""
    empty: str | None = None
    """Why there is no card, unless it is that nothing has been filed."""
    branches: list[str]
    compared: list[str] = []
    """The branches that Compare branches offers."""
    read_only: bool
    links: list[Text] = []
    can_send: bool = False
    activity: dict[str, Activity] = {}
    schedules: dict[str, Activity] = {}
    exports: list[Action] = []
    actions: list[Action] = []
    summary: list[Block | StaleList] = []


class Choice(View):
    value: str
    label: str


class Input(View):
    """One argument of a dialog's actions: a choice if it has `choices`, else free text."""

    name: str
    label: str
    value: str = ""
    choices: list[Choice] = []
    required: bool = True


class Dialog(View):
    title: str
    blocks: list[Block] = []
    inputs: list[Input] = []
    actions: list[Action] = []


class Download(View):
    name: str
    media_type: str
    text: str


class Outcome(View):
    """What the page does after an action."""

    notice: str | None = None
    undo: Action | None = None
    dialog: Dialog | None = None
    clipboard: str | None = None
    download: Download | None = None
