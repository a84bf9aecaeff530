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
        xs = (point.x for series in chart.series for point in series.points)
        times = filter(None, map(time_as_written, xs if chart.x_type == "time" else ()))
        offsets = list(dict.fromkeys(it.utcoffset() for it in times))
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

    def place(self, x: object) -> str:
        moment = time_as_written(x)
        assert moment
        if self._zone and (moment.tzinfo or len(str(x)) > len("2026-01-01")):
            with suppress(OverflowError):
                moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(self._zone)
        return plotly_time(moment)
