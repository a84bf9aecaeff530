"""The requests that a page can make and their replies. js/src/panel/protocol.ts mirrors this."""

import json
from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic.json_schema import GenerateJsonSchema

from measure_widget.panel.views import (
    Block,
    CardView,
    ChangeRow,
    Header,
    Outcome,
    RunView,
    Text,
    View,
)
from measure_widget.project import Selection


class Query(View):
    """Which cards the reader is looking at. `id` follows a link to one card."""

    search: str = Field("", max_length=500)
    branch: str | None = None
    id: str | None = None

    def selection(self) -> Selection:
        ids = None if self.id is None else [self.id]
        return Selection(search=self.search.strip() or None, branch=self.branch, ids=ids)


class PageRequest(View):
    type: Literal["page"] = "page"
    query: Query = Field(default_factory=Query)
    after: str | None = None
    bulk: bool = False
    """Asks for many cards at once, where the reader is not waiting for the first."""


class ChangesRequest(View):
    type: Literal["changes"] = "changes"
    query: Query = Field(default_factory=Query)
    since: int = Field(ge=0, lt=2**63)


class SectionRequest(View):
    type: Literal["section"] = "section"
    id: str
    run_id: str
    key: str
    on_card: bool = False


class RunsRequest(View):
    type: Literal["runs"] = "runs"
    id: str
    offset: int = Field(0, ge=0, lt=2**31)


class CompareRequest(View):
    type: Literal["compare"] = "compare"
    id: str
    run_ids: tuple[str, str]


class BranchesRequest(View):
    """What is left out is chosen for the reader."""

    type: Literal["branches"] = "branches"
    branch: str | None = None
    base: str | None = None


class ActRequest(View):
    type: Literal["act"] = "act"
    name: str
    id: str | None = None
    args: dict[str, str] = Field(default_factory=dict)
    query: Query = Field(default_factory=Query)


Request = Annotated[
    PageRequest
    | ChangesRequest
    | SectionRequest
    | RunsRequest
    | CompareRequest
    | BranchesRequest
    | ActRequest,
    Field(discriminator="type"),
]


class Page(View):
    """Cards, newest first. With `more`, ask again for those `after` the last one's id."""

    revision: int
    query: Query
    header: Header
    cards: list[CardView]
    more: bool


class Changes(View):
    """What happened after revision `since`. With `reload`, `cards` is the first page anew."""

    since: int
    revision: int
    query: Query
    header: Header
    cards: list[CardView] = Field(default_factory=list)
    removed: list[str] = Field(default_factory=list)
    reload: bool = False
    more: bool = False


class Blocks(View):
    blocks: list[Block]


class Runs(View):
    """Runs, newest first."""

    runs: list[RunView]
    more: bool


class BranchComparison(View):
    """Worst first. `total` counts the rows that were left out too."""

    branch: str
    base: str
    conclusion: Text
    rows: list[ChangeRow]
    total: int


class Results(View):
    """The result of each type of request. A reply is `{"result": ...}` or `{"error": text}`."""

    page: Page
    changes: Changes
    section: Blocks
    runs: Runs
    compare: Blocks
    branches: BranchComparison
    act: Outcome


class Protocol(View):
    request: Request
    results: Results


class _Untitled(GenerateJsonSchema):
    """A title on a field would become a TypeScript type of its own."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema() -> str:
    return json.dumps(Protocol.model_json_schema(mode="serialization", schema_generator=_Untitled))
