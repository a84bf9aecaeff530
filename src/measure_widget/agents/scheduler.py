"""Sends what is due. Every server calls this; the ledger's lock makes it happen once."""

from measure_widget.agents.answers import latest_run
from measure_widget.agents.reruns import Reruns
from measure_widget.agents.schedules import due, idle_link, why_paused
from measure_widget.model.errors import MeasureError
from measure_widget.model.times import now, parse_duration


def send_due(reruns: Reruns) -> None:
    ids = [schedule.measurement for schedule in due(reruns.ledger.read())]
    links = reruns.links() if ids else []
    if not any(link.idle for link in links):
        return
    book = reruns.settle(ids)
    runs = {
        schedule.measurement: latest_run(
            reruns.project, schedule.measurement, schedule.branch or ""
        )
        for schedule in due(book)
    }
    with reruns.ledger.edit() as book:
        for schedule in due(book):
            run, interval = runs.get(schedule.measurement), parse_duration(schedule.every)
            if run is None or why_paused(schedule, run) or len(book.scheduled_at) >= book.daily_cap:
                continue
            if run.measured_at + interval > now():  # Someone measured it meanwhile.
                schedule.next_at, schedule.failures = run.measured_at + interval, 0
            elif link := idle_link(book, run, links):
                try:
                    reruns.post(book, run, link, scheduled=True)
                except MeasureError as error:
                    schedule.paused = str(error)
                else:
                    schedule.next_at = now() + interval
                    book.scheduled_at.append(now())
