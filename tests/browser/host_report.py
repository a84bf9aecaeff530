import subprocess
from contextlib import contextmanager

LIVE, WRITABLE = True, False


@contextmanager
def running_report(folder, env, *options, log=None):
    """Gives the URL that the command printed."""
    arguments = ["measure-widget", "report", "--no-browser", "--port=0", *options]
    with subprocess.Popen(
        arguments, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=log, text=True
    ) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            yield url
        finally:
            server.terminate()


def open_report(page, url):
    page.goto(url)
    panel = page.locator(".mw-panel")
    panel.get_by_role("searchbox").wait_for()
    return panel


@contextmanager
def show(page, site, *options):
    site.project.revision()  # Makes the store, which a report never does.
    with running_report(site.folder, site.env, *options) as url:
        yield open_report(page, url)
