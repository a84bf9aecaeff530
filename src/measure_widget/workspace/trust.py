"""The queries that may go to an agent unasked: those this user filed verbatim, or approved."""

import os
from hashlib import sha256
from pathlib import Path

from measure_widget.workspace.user import private_folder, private_top


def query_hash(query: str) -> str:
    return sha256(query.encode()).hexdigest()[:32]


def approve(project_key: str, *hashes: str) -> None:
    folder = f"{private_top()}/approved/{query_hash(project_key)}"
    for digest in hashes:
        if not os.path.exists(f"{folder}/{digest}"):  # noqa: PTH110 - every filing passes here
            (_folder(project_key) / digest).touch()


def is_approved(project_key: str, query: str) -> bool:
    return (_folder(project_key) / query_hash(query)).exists()


def _folder(project_key: str) -> Path:
    return private_folder("approved", query_hash(project_key))


def copy_approvals(source_key: str, target_key: str) -> None:
    approve(target_key, *(path.name for path in _folder(source_key).iterdir()))


def forget(project_key: str) -> None:
    folder = _folder(project_key)
    for path in folder.iterdir():
        path.unlink()
    folder.rmdir()
