"""The pinned peers, in an environment of their own."""

import os
import subprocess
import sys
from pathlib import Path

from support import BIN, CHECKOUT

FOLDER = CHECKOUT / ".venv-peers"
PYTHON = FOLDER / "bin/python"
CCUSAGE = FOLDER / "node_modules/.bin/ccusage"
REQUIREMENTS = Path(__file__).with_name("requirements.txt")
CCUSAGE_PIN = "ccusage@20.0.24"

NO_TELEMETRY = {
    "DO_NOT_TRACK": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "GRADIO_ANALYTICS_ENABLED": "False",
}


def pins() -> list[str]:
    return [*REQUIREMENTS.read_text().split(), CCUSAGE_PIN]


def install() -> None:
    """The one step that keeps the caller's environment, for its mirrors and certificates."""
    stamp = FOLDER / "pins.txt"
    if stamp.exists() and stamp.read_text().split() == pins():
        return
    uv = [sys.executable, "-m", "uv", "--quiet"]
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    for command in (
        [*uv, "venv", "--clear", "--python", sys.executable, FOLDER],
        [*uv, "pip", "install", "--compile-bytecode", "--python", PYTHON, "-r", REQUIREMENTS],
        [BIN / "npm", "install", "--ignore-scripts", "--prefix", FOLDER, CCUSAGE_PIN],
    ):
        subprocess.run(command, check=True, env=env, stdout=sys.stderr)
    stamp.write_text("\n".join(pins()))
