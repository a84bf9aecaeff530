"""A real JupyterLab on a free port."""

import json
import secrets
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat

from support import free_port

SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}


@dataclass
class Lab:
    url: str
    token: str
    root: Path
    env: dict

    def api(self, path, method="GET"):
        headers = {"Authorization": f"token {self.token}"}
        request = urllib.request.Request(f"{self.url}api/{path}", headers=headers, method=method)
        with urllib.request.urlopen(request) as reply:
            return json.loads(reply.read() or "null")

    def stop_kernels(self):
        for session in self.api("sessions"):
            self.api(f"sessions/{session['id']}", "DELETE")

    def open_notebook(self, page, path, cells):
        """Writes a notebook, opens it and waits for its kernel."""
        kernel = {"name": "python3", "display_name": "Python 3"}
        code = [nbformat.v4.new_code_cell(cell) for cell in cells]
        nbformat.write(nbformat.v4.new_notebook(cells=code, metadata={"kernelspec": kernel}), path)
        workspace, relative = secrets.token_hex(4), path.relative_to(self.root)
        page.goto(f"{self.url}lab/workspaces/{workspace}/tree/{relative}?token={self.token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
            "?.status === 'idle'"
        )


def command(page, name, **args):
    """Starts one of JupyterLab's commands."""
    page.evaluate("([name, args]) => void jupyterapp.commands.execute(name, args)", [name, args])


@contextmanager
def running_lab(folder, env, *options):
    root, runtime, token = folder / "root", folder / "runtime", secrets.token_hex(16)
    root.mkdir()
    for name, values in SETTINGS.items():
        path = folder / f"settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    arguments = [
        *("jupyter-lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={free_port()}"),
        f"--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        f"--LabApp.user_settings_dir={folder / 'settings'}",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
        *options,
    ]
    with (folder / "lab.log").open("w") as log:
        own = env | {"JUPYTER_RUNTIME_DIR": str(runtime)}
        server = subprocess.Popen(arguments, cwd=root, env=own, stdout=log, stderr=log)
    try:
        while not (found := list(runtime.glob("jpserver-*-open.html"))):
            assert server.poll() is None, (folder / "lab.log").read_text()
            time.sleep(0.1)
        info = json.loads(next(found[0].parent.glob("jpserver-*.json")).read_text())
        yield Lab(info["url"], token, root.resolve(), env)
    finally:
        server.terminate()
        server.wait()
