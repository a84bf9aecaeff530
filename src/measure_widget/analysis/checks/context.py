"""What a rule may look at besides the run itself."""

from typing import NamedTuple

from measure_widget.model.metric import Metric
from measure_widget.model.run import Run


class Context(NamedTuple):
    previous: Run | None = None
    """The run before, on the same branch."""
    parent: Run | None = None
    """The parent measurement's run at that time, on the same branch."""
    metric: Metric | None = None
