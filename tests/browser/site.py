"""A project that a test files to and a host shows."""

import os
import secrets

import measure_widget as mw
from support import make_repo


class Site:
    def __init__(self, lab):
        self.lab = lab
        self.env = lab.env
        self.folder = make_repo(lab.root / secrets.token_hex(4) / "shop")
        # The test shares JupyterLab's home, and so its store and its links.
        os.environ.update(lab.env)
        self.project = mw.open(self.folder)

    def record(self, id, **fields):
        return self.project.record(**{"id": id, "title": id, "claim": "As measured."} | fields)
