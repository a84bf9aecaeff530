"""Trackio, as its quick start uses it. Its log is on disk once `finish` returns."""

import trackio


def record(project: str, filing: dict) -> None:
    config = {name: filing[name] for name in ("title", "claim", "query", "caveats")}
    start_run(project, config=config)
    if series := filing.get("chart", {}).get("series"):
        for step in range(len(series[0]["points"])):
            trackio.log({each["name"]: each["points"][step]["y"] for each in series})
    else:
        trackio.log({"value": filing["value"]})
    trackio.finish()


def fill(project: str, filing: dict, runs: int) -> None:
    """The run named `tracked` has a history of 100."""
    for _ in range(runs - 1):
        record(project, filing)
    start_run(project, name="tracked")
    for _ in range(100):
        log("value")
    trackio.finish()


def start_run(project: str, **options: object) -> None:
    trackio.init(project=project, **options, auto_log_gpu=False, auto_log_cpu=False)


def log(metric: str) -> None:
    trackio.log({metric: 160})


def log_charts(project: str, charts: list[dict]) -> None:
    """A plot a chart, and a run a series."""
    for series in zip(*(chart["series"] for chart in charts), strict=True):
        start_run(project)
        for points in zip(*(each["points"] for each in series), strict=True):
            trackio.log({f"orders-{index}": point["y"] for index, point in enumerate(points)})
        trackio.finish()


def dashboard(port: int) -> str:
    options = {"open_browser": False, "block_thread": False, "share": False}
    return trackio.show(host="127.0.0.1", server_port=port, **options)[1]
