from contextlib import contextmanager

from browser.lab import command

LIVE = WRITABLE = True


def run_notebook(page, site, *cells):
    site.lab.open_notebook(page, site.folder / "cards.ipynb", cells)
    command(page, "notebook:run-all-cells")
    return page.locator(".jp-Notebook .mw-panel")


@contextmanager
def show(page, site):
    panel = run_notebook(page, site, "%load_ext measure_widget\n%measurements")
    panel.get_by_role("searchbox").wait_for()
    yield panel
