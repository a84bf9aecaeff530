"""A git remote, and the one ref of it that holds our history. Nothing else contacts a remote."""

import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from subprocess import DEVNULL, PIPE

from measure_widget.model.credentials import mask_credentials
from measure_widget.model.errors import MeasureError, did_you_mean
from measure_widget.workspace.checkout import Checkout, git, git_environment

REF = "refs/measure-widget/history"
MAX_FILE = 64 * 2**20
_SEEN = "refs/measure-widget/remotes"  # Here: keeps what was fetched, so that it comes only once.
_SECONDS = 600
_NO_SIDE_EFFECTS = ("--quiet", "--no-recurse-submodules")


class GitError(MeasureError):
    """What git said."""


class Remote:
    def __init__(self, checkout: Checkout | None, name: str) -> None:
        if not (checkout and checkout.git_dir):
            raise MeasureError("History travels through a git remote, and this is no git checkout.")
        self._top, self.name = checkout.top, name
        if name not in (names := self._git("remote").split()):
            known = did_you_mean(name, names) or (f" It has: {', '.join(names)}." if names else "")
            raise MeasureError(
                f"This checkout has no remote named {mask_credentials(name)!r}.{known} Give a "
                "remote's name, not its address: `git remote add NAME ADDRESS` makes one."
            )

    def fetch(self, where_pushed: bool = False) -> str | None:
        """Returns the newest commit of the history, if there is one. All of it is then here."""
        source = self._push_address() if where_pushed else self.name
        listed = (line.split() for line in self._git("ls-remote", "--", source, REF).splitlines())
        tip = next((commit for commit, ref in listed if ref == REF), None)
        if tip and tip != (git(self._top, "rev-parse", "--verify", "-q", self._seen) or "").strip():
            self._git(
                *("fetch", *_NO_SIDE_EFFECTS, "--no-tags", "--no-prune", "--no-filter"),
                *("--no-write-fetch-head", "--no-auto-gc", "--no-write-commit-graph", "--refmap="),
                *(f"--negotiation-tip={_SEEN}/*", "--", source, REF),
            )
            self._remember(tip)
        return tip

    def push(self, commit: str) -> None:
        """Git refuses it if someone else has pushed since its parent was fetched."""
        self._git("push", *_NO_SIDE_EFFECTS, "--no-follow-tags", "--", self.name, f"{commit}:{REF}")
        self._remember(commit)

    def commits(self, tip: str | None) -> list[str]:
        """Oldest first."""
        return self._git("rev-list", "--topo-order", "--reverse", tip, "--").split() if tip else []

    def files(self, commits: Iterable[str], name: str) -> Iterator[bytes | None]:
        """That file of each commit. `None` if it has none, or one that is over the limit."""
        with tempfile.TemporaryFile() as wanted:
            wanted.writelines(f"{commit}:{name}\n".encode() for commit in commits)
            wanted.seek(0)
            command = ["git", "cat-file", "--batch", "--buffer"]
            with subprocess.Popen(
                command, cwd=self._top, env=git_environment(), stdin=wanted, stdout=PIPE
            ) as process:
                assert process.stdout
                for header in process.stdout:
                    _, kind, *size = header.split()
                    if kind != b"blob" or int(size[0]) > MAX_FILE:
                        break
                    yield process.stdout.read(int(size[0]) + 1)[:-1]
                process.kill()
        yield None

    def commit(self, parent: str | None, files: Mapping[str, bytes], message: str) -> str:
        """One that names no person, machine or time zone. No branch or index is touched."""
        blobs = {
            name: self._git("hash-object", "-w", "--stdin", text=data).strip()
            for name, data in files.items()
        }
        entries = "".join(f"100644 blob {blob}\t{name}\n" for name, blob in blobs.items())
        tree = self._git("mktree", text=entries.encode()).strip()
        facts = {
            "NAME": "measure-widget",
            "EMAIL": "measure-widget@invalid",
            "DATE": f"@{int(time.time())} +0000",
        }
        env = {f"GIT_{who}_{it}": facts[it] for who in ("AUTHOR", "COMMITTER") for it in facts}
        parents = ("-p", parent) if parent else ()
        command = ("commit-tree", "--no-gpg-sign", *parents, "-m", message, tree)
        return self._git(*command, env=env).strip()

    @property
    def _seen(self) -> str:
        return f"{_SEEN}/{self.name}"

    def _remember(self, commit: str) -> None:
        with suppress(GitError):  # Another process is doing the same.
            self._git("update-ref", self._seen, commit)

    def _push_address(self) -> str:
        fetched, pushed = (
            self._git("remote", "get-url", *flags, "--", self.name) for flags in ((), ("--push",))
        )
        return self.name if fetched == pushed else pushed.strip()

    def _git(self, *args: str, text: bytes | None = None, env: Mapping[str, str] = {}) -> str:
        try:
            done = subprocess.run(
                ["git", *args],
                cwd=self._top,
                env=git_environment(env),
                input=text,
                stdin=None if text is not None else DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise MeasureError(f"`git {args[0]}` did not end within 10 minutes.") from None
        if done.returncode:
            lines = (done.stderr + done.stdout).decode(errors="replace").strip().splitlines()
            said = "\n".join(it for it in lines[-15:] if not it.startswith(("hint:", "warning:")))
            raise GitError(f"`git {args[0]}` failed:\n{mask_credentials(said)}")
        return done.stdout.decode(errors="replace")
