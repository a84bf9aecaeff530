"""Attaching a project, with what the private folder holds of it."""

from measure_widget.agents.requests.reruns import Reruns
from measure_widget.project import Project
from measure_widget.project.catalog import Attached, Catalog
from measure_widget.workspace import trust


def attach(catalog: Catalog, key: str, target: Project) -> Attached:
    """Approved queries come along. So do schedules, unless the project stays where it was too."""
    attached = catalog.attach(key, target)
    info = attached.info
    if info.key == target.key:
        return attached
    trust.copy_approvals(info.key, target.key)
    if not attached.is_copied:
        before, after = Reruns(catalog.open(info.key, info.name)).file, Reruns(target).file
        with before.edit() as old, after.edit() as new:
            new.schedules, old.schedules = old.schedules | new.schedules, {}
            new.daily_cap = min(old.daily_cap, new.daily_cap) if after.stamp() else old.daily_cap
    return attached
