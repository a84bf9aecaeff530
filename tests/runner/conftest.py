import subprocess

import pytest

from support import BIN, git


@pytest.fixture
def run(repo):
    def measure_run(*args, status=0, **options):
        options = options if "input" in options else {"stdin": subprocess.DEVNULL} | options
        command = [BIN / "measure-run", *map(str, args)]
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return measure_run


@pytest.fixture
def commit(repo):
    """Commits a script that reports these times, one after another."""

    def commit_times(*times):
        counter = repo.parent / f"calls-{'-'.join(map(str, times))}"
        (repo / "bench.sh").write_text(
            f"set -- {' '.join(map(str, times * 9))}\n"
            f"echo >> {counter}; shift $(($(wc -l < {counter}) - 1))\n"
            f"basename $PWD >> {repo.parent}/order; echo METRIC total_ms=$1\n"
        )
        git(repo, "add", "bench.sh")
        git(repo, "commit", "-m", "Change the speed")
        return git(repo, "rev-parse", "HEAD")

    return commit_times
