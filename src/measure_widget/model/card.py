"""A card: a measurement as it is shown."""

from datetime import datetime

from measure_widget.model.fields import Model
from measure_widget.model.findings import Findings
from measure_widget.model.run import Run


class Card(Findings):
    id: str
    title: str
    created_at: datetime
    updated_at: datetime
    run_count: int
    stale: bool
    latest: Run


class Unreadable(Model):
    """Stands in a list for a card whose stored run is damaged."""

    id: str
    error: str
