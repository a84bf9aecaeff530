"""Sends what is due. Every server calls this; the file's lock makes it happen once."""

from measure_widget.agents.requests.answers import latest_run
from measure_widget.agents.requests.reruns import Reruns
from measure_widget.agents.requests.schedules import due, idle_link, why_paused
from measure_widget.model.errors import MeasureError
from measure_widget.model.times import now, parse_duration


def send_due(reruns: Reruns) -> None:
    ids = [schedule.measurement for schedule in due(reruns.file.read())]
    links = reruns.links() if ids else []
    if not any(link.idle for link in links):
        return
    state = reruns.settle(ids)
    runs = {
        schedule.measurement: latest_run(
            reruns.project, schedule.measurement, schedule.branch or ""
        )
        for schedule in due(state)
    }
    with reruns.file.edit() as state:
        for schedule in due(state):
            run, interval = runs.get(schedule.measurement), parse_duration(schedule.every)
            if (
                run is None
                or why_paused(schedule, run)
                or len(state.scheduled_at) >= state.daily_cap
            ):
                continue
            if run.measured_at + interval > now():  # Someone measured it meanwhile.
                schedule.next_at, schedule.failures = run.measured_at + interval, 0
            elif link := idle_link(state, run, links):
                try:
                    reruns.post(state, run, link, scheduled=True)
                except MeasureError as error:
                    schedule.paused = str(error)
                else:
                    schedule.next_at = now() + interval
                    state.scheduled_at.append(now())
