"""The sidebar's list of stored projects, and its buttons.

The page knows a project only by a digest of its key, so it can name none that is not stored.
"""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from measure_widget.agents.requests import moving
from measure_widget.model.errors import MeasureError, NotFoundError
from measure_widget.model.numbers import counted
from measure_widget.panel.protocol import ActRequest
from measure_widget.panel.views import Action, Dialog, Outcome, Text, View
from measure_widget.project import Project, open_project
from measure_widget.project.catalog import Catalog
from measure_widget.store import open_store
from measure_widget.store.projects import ProjectInfo, find_project
from measure_widget.workspace.user import store_location

_known: dict[tuple[str, str], ProjectInfo] = {}
"""Projects by store and id. Listing them all is too slow to do for each request about one."""


class ProjectEntry(View):
    id: str
    name: str
    place: str | None
    facts: list[Text]
    trashed: bool
    actions: list[Action]


class ProjectList(View):
    projects: list[ProjectEntry]


def project_id(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:16]


class StoredProjects:
    def __init__(self, read_only: bool) -> None:
        self.read_only = read_only
        self.catalog = Catalog(open_store(store_location(), read_only))

    def entries(self) -> ProjectList:
        listed = sorted(self.catalog.projects(), key=lambda info: info.deleted_at is not None)
        return ProjectList(projects=[self._entry(info) for info in listed])

    def open(self, id: str) -> Project:
        place = self.catalog.store.location, id
        if place not in _known or not find_project(self.catalog.store, _known[place].key):
            _known[place] = self._find(id)
        return self.catalog.open(_known[place].key, _known[place].name)

    def runs(self, key: str) -> int:
        return sum(info.runs for info in self.catalog.projects() if info.key == key)

    def act(self, request: ActRequest, folder: Path) -> Outcome:
        """Handles a button. A moved project is attached to `folder`, where the user is."""
        id = request.id or ""
        info = self._find(id)
        contents = f"{info.name} ({_contents(info)})"
        match request.name:
            case "ask_delete":
                text = f"{contents} goes to the trash. Its folder is not touched."
                return _ask("Delete this project?", text, _danger("Delete", "delete", id))
            case "delete":
                self.catalog.delete(info.key)
                undo = Action(label="Undo", name="restore", id=id)
                return Outcome(notice=f"Moved {contents} to the trash.", undo=undo)
            case "restore":
                self.catalog.restore(info.key)
                return Outcome(notice=f"Restored {contents}.")
            case "ask_purge":
                text = f"{contents} will be removed. This cannot be undone."
                return _ask("Delete for good?", text, _danger("Delete for good", "purge", id))
            case "purge":
                self.catalog.purge(info.key)
                return Outcome(notice=f"Deleted {contents} for good.")
            case "ask_attach":
                return _ask_attach(contents, id, open_project(folder))
            case "attach":
                target = open_project(folder)
                if request.args.get("target") != project_id(target.key):
                    raise MeasureError("You have moved to another folder. Cancel, and try again.")
                _, is_copied, notes = moving.attach(self.catalog, info.key, target)
                done = f"{'Copied' if is_copied else 'Attached'} {contents} to {target.name}."
                return Outcome(notice=" ".join([done, *notes]))
        raise MeasureError("There is no such action. Reload the page.")

    def _find(self, id: str) -> ProjectInfo:
        for info in self.catalog.projects():
            if project_id(info.key) == id:
                return info
        raise NotFoundError("That project is no longer in the store. Choose another.")

    def _entry(self, info: ProjectInfo) -> ProjectEntry:
        facts = [Text(text=_contents(info), tone="muted")]
        if info.updated_at:
            day = f"{info.updated_at.day} {info.updated_at:%b %Y}"
            facts.append(Text(text=f"updated {day}", tone="muted"))
        if info.missing:
            facts.append(Text(text="folder is gone", tone="warn"))
        if info.deleted_at:
            facts.append(Text(text="in the trash", tone="warn"))
        return ProjectEntry(
            id=project_id(info.key),
            name=info.name,
            place=None if info.key == info.name else info.key,
            facts=facts,
            trashed=info.deleted_at is not None,
            actions=[] if self.read_only else list(_actions(info)),
        )


def card_cell(shown: Project, id: str, folder: Path) -> str:
    """The source of a cell that shows a card, for a notebook in `folder`."""
    card = shown.card(id)
    if open_project(folder).key == shown.key:
        place = ""
    elif shown.checkout:
        place = repr(os.path.relpath(shown.checkout.top, folder.resolve()))
    else:
        raise MeasureError(f"A notebook cannot open {shown.name}: its folder is not known here.")
    return f"import measure_widget as mw\n\nmw.open({place}).card({card.id!r})"


def _contents(info: ProjectInfo) -> str:
    return f"{counted(info.measurements, 'measurement')}, {counted(info.runs, 'run')}"


def _actions(info: ProjectInfo) -> Iterator[Action]:
    id = project_id(info.key)
    if info.deleted_at:
        yield Action(label="Restore", name="restore", id=id)
        yield _danger("Delete for good…", "ask_purge", id)
        return
    if info.missing:
        yield Action(label="Re-attach…", name="ask_attach", id=id)
    yield _danger("Delete…", "ask_delete", id)


def _danger(label: str, name: str, id: str) -> Action:
    return Action(label=label, name=name, id=id, danger=True)


def _ask(title: str, text: str, action: Action) -> Outcome:
    return Outcome(dialog=Dialog(title=title, blocks=[Text(text=text)], actions=[action]))


def _ask_attach(contents: str, id: str, target: Project) -> Outcome:
    text = f"{contents} becomes the project of {target.key}"
    listed = (it for it in Catalog(target.store).projects() if it.key == target.key)
    if there := next((it for it in listed if it.runs and not it.missing), None):
        text += f", and is merged with the {counted(there.measurements, 'measurement')} there"
        text += ". That project is in the trash, and comes out of it" if there.deleted_at else ""
    text += ".\nFor another folder, go there in the file browser first."
    attach = Action(label="Attach", name="attach", id=id, args={"target": project_id(target.key)})
    return _ask("Re-attach this project?", text, attach)
