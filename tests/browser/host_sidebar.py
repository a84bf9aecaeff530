import secrets
from contextlib import contextmanager

LIVE = WRITABLE = True


def open_lab(page, site, workspace=None):
    """JupyterLab, with the file browser in the site's folder. Gives the sidebar's tab."""
    lab, workspace = site.lab, workspace or secrets.token_hex(4)
    folder = site.folder.relative_to(lab.root)
    page.goto(f"{lab.url}lab/workspaces/{workspace}/tree/{folder}?token={lab.token}")
    page.locator(".jp-DirListing-item", has_text="README.md").wait_for()
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    return page.locator('.lm-TabBar-tab[title="Measurements"]')


def cards_in(view):
    return view.locator(".mw-lab-cards > .mw-panel")


@contextmanager
def show(page, site):
    open_lab(page, site).click()
    panel = cards_in(page.locator("#measure-widget-sidebar"))
    panel.get_by_role("heading", name=site.project.name, exact=True).wait_for()
    yield panel
