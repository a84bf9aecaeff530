import subprocess
from contextlib import contextmanager

LIVE = WRITABLE = False


def export(site, *options):
    path = site.folder.parent / "cards.html"
    arguments = ["measure-widget", "export", "-o", path, *options]
    subprocess.run(arguments, cwd=site.folder, env=site.env, check=True)
    return path


@contextmanager
def show(page, site, *options):
    page.goto(export(site, *options).as_uri())
    panel = page.locator(".mw-panel")
    panel.get_by_role("searchbox").wait_for()
    yield panel
