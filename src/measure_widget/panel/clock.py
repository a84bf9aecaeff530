"""The clock by which a chart's times are drawn. Plotly ignores offsets, so it gets none."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

from measure_widget.model.chart import Chart
from measure_widget.model.times import time_as_written, zone_named

_SUMMER = timedelta(hours=1)


def plotly_time(moment: datetime) -> str:
    return moment.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")


class Clock:
    """That of the chart's zone; or else of its times' own offset, which summer time may change."""

    def __init__(self, chart: Chart) -> None:
        times = [time_as_written(it.x) for series in chart.series for it in series.points]
        offsets = list(dict.fromkeys(it.utcoffset() for it in times if it)) if all(times) else []
        stated = [offset for offset in offsets if offset is not None]
        self._zone = zone_named(chart.time_zone) if chart.time_zone else None
        self.name = chart.time_zone if self._zone and offsets else None
        """`None` if no time says where it is from."""
        if stated and not self._zone:
            if (
                None in offsets or max(stated) - min(stated) > _SUMMER
            ):  # They are of several places.
                self._zone, stated = timezone(stated[0]), stated[:1]
            self.name = " / ".join(str(timezone(offset)) for offset in stated)
        if chart.kind == "bar" and len(stated) > 1 and self._folds(chart):
            self._zone = timezone(stated[0])
            self.name = str(self._zone)

    def _folds(self, chart: Chart) -> bool:
        """When clocks go back, two bars would stand in one place."""
        return any(len({self.place(it.x) for it in s.points}) < len(s.points) for s in chart.series)

    def place(self, x: object) -> str:
        moment = time_as_written(x)
        assert moment
        if self._zone and (moment.tzinfo or len(str(x)) > len("2026-01-01")):
            with suppress(OverflowError):
                moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(self._zone)
        return plotly_time(moment)
