"""Sends the scheduled prompts that are due. Every server tries; the file's lock lets one do it."""

from measure_widget.agents.requests.answers import scheduled_run
from measure_widget.agents.requests.reruns import Reruns
from measure_widget.agents.requests.schedules import due, idle_link, why_paused
from measure_widget.model.errors import MeasureError
from measure_widget.model.times import now, parse_duration


def send_due(reruns: Reruns) -> None:
    ids = [schedule.measurement for schedule in due(reruns.file.read())]
    links = reruns.links() if ids else []
    if not any(link.idle for link in links):
        return
    contents = reruns.settle(ids)
    runs = {it.measurement: scheduled_run(reruns.project, it) for it in due(contents)}
    with reruns.file.edit() as contents:
        for schedule in due(contents):
            run, interval = runs.get(schedule.measurement), parse_duration(schedule.every)
            if (
                run is None
                or why_paused(schedule, run)
                or len(contents.scheduled_at) >= contents.daily_cap
            ):
                continue
            if run.measured_at + interval > now():  # Someone measured it meanwhile.
                schedule.next_at, schedule.failures = run.measured_at + interval, 0
            elif link := idle_link(contents, run, links):
                try:
                    reruns.post(contents, run, link, scheduled=True)
                except MeasureError as error:
                    schedule.paused = str(error)
                else:
                    schedule.next_at = now() + interval
                    contents.scheduled_at.append(now())
