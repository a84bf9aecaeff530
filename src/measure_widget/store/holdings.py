"""The ids of all that a project holds, to be set against what another place holds."""

from measure_widget.store.database import Database, Row


def run_ids(store: Database, project: int) -> list[Row]:
    """Each run's id, and its measurement's number."""
    return store.query(
        "SELECT run_id, measurement_id FROM shown_runs WHERE project_id = ?", project
    )


def edit_ids(store: Database, project: int) -> list[Row]:
    """Each edit's id, its run's id and its measurement's number."""
    sql = "SELECT edit_id, run_id, measurement_id FROM shown_edits WHERE project_id = ?"
    return store.query(sql, project)


def purged_ids(store: Database, project: int) -> set[str]:
    return {id for (id,) in store.query("SELECT run_id FROM purged WHERE project_id = ?", project)}
