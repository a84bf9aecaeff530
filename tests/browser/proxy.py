"""A real nginx that ends TLS in front of a report, set up as the docs say."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager

from mcp_agent import until
from support import CHECKOUT, free_port


def installed(program):
    """The tests of the built wheel have a PATH that leaves out the system's folders."""
    return shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin:{os.defpath}")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def tls_proxy(folder, upstream):
    """Gives its own address. `upstream` is the report's port."""
    docs = (CHECKOUT / "docs/sharing.md").read_text()
    location = re.search(r"```nginx\n(.*?)```", docs, re.DOTALL)[1].replace("8866", str(upstream))
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
    subprocess.run(
        [installed("openssl"), *certificate.split()], cwd=folder, check=True, capture_output=True
    )
    port, kinds = free_port(), ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log off;"
        + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        + f"server {{ listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem;"
        + f"ssl_certificate_key key.pem; {location} }} }}"
    )
    program = installed("nginx")
    assert program, "nginx is not installed: run `make setup`"
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as proxy:
        try:
            until(lambda: is_listening(port))
            yield f"https://127.0.0.1:{port}"
        finally:
            proxy.terminate()
