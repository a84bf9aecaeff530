"""`push` and `pull`, through a bare repository."""

import getpass
import json
import random
import socket
import subprocess

import pexpect
import pytest

import measure_widget as mw
from measure_widget.hosts.remote import outgoing
from measure_widget.hosts.remote.places import LocalPaths
from measure_widget.hosts.remote.transfer import pull, push
from measure_widget.model import limits
from measure_widget.model.filing import Filing
from measure_widget.project import Filer, Selection
from measure_widget.workspace.checkout import find_checkout
from measure_widget.workspace.remote import REF, Remote
from support import BIN, git


def send(person):
    return push(person.project, "origin", Selection(), lambda new: None)


@pytest.mark.parametrize("options", [("--depth=1",), ("--filter=blob:none",)], ids=str)
def test_history_travels_and_touches_nothing_else(person, remote, options):
    def state(it):
        refs = git(it.folder, "for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        files = {
            path.name: path.read_bytes() for path in it.folder.glob(".git/*") if path.is_file()
        }
        return [ref for ref in refs if "measure-widget" not in ref], files, [*it.folder.iterdir()]

    first, second = person(*options), person(*options)
    git(first.folder, "config", "push.followTags", "true")
    git(first.folder, "tag", "-am", "Mine", "private")
    assert "no history yet" in second.pull()
    before = state(first), state(second)
    first.file()
    assert "stays in git's history" in first.push()
    assert "Pulled 1 run" in second.pull()
    second.file(value=2)
    assert second.cli("push").stdout == "Pushed 1 run to origin.\n"
    first.pull()
    assert first.values() == second.values() == {"m": [1, 2]}
    assert ("Nothing new" in first.push(), "Nothing new" in first.pull()) == (True, True)
    assert (state(first), state(second)) == before
    assert git(remote, "for-each-ref", "--format=%(refname)").split() == ["refs/heads/main", REF]


def test_a_team_store_pulls_and_pushes(person, store, repo, remote):
    other = person()
    other.file()
    send(other)
    git(repo, "remote", "add", "origin", remote)
    project = mw.open()
    assert pull(project, "origin").added == 1
    project.annotate(project.card("m").latest.run_id, note="Seen.")
    assert push(project, "origin", Selection(), lambda new: None) == (0, 1)
    assert pull(project, "origin").added == 0


def test_pushes_at_once_all_land(person):
    people = [person() for _ in range(5)]
    for value, one in enumerate(people):
        one.file(value=value)
    pushes = [one.start("push", "--yes") for one in (*people, people[0])]
    assert [it.wait() for it in pushes] == [0] * 6
    reader = person()
    reader.pull()
    assert reader.values() == {"m": [0, 1, 2, 3, 4]}


def test_a_new_measurement_is_shown_and_asked_for(person, on_remote):
    one = person()
    one.file(query="select secret")
    refused = one.cli("push", check=False)
    assert (refused.returncode, "select secret" in refused.stdout) == (1, True)
    for answer, is_sent in (("n", False), ("y", True)):
        terminal = pexpect.spawn(str(BIN / "measure-widget"), ["push"], cwd=one.folder, env=one.env)
        terminal.expect("Push 1 new measurement to origin")
        terminal.sendline(answer)
        terminal.expect(pexpect.EOF)
        assert ("select secret" in on_remote()) == is_sent


@pytest.mark.parametrize("choice", ["--id=open", "--search=public", "--tag=ci"])
def test_a_narrowed_push_says_nothing_of_other_cards(person, on_remote, choice):
    one = person()
    one.file("private-total", 1000)
    segments = {"by": "team", "segments": [{"name": "a", "value": 1, "weight": 1}]}
    one.file("open", title="Public", tags=["ci"], parent="private-total", breakdown=segments)
    one.file("open", title="Public", parent="private-total")
    done = one.cli("push", "--yes", choice)
    assert ("Pushed 2 runs" in done.stdout, "without that link" in done.stderr) == (True, True)
    assert "private" not in on_remote()
    assert one.cli("push", "--yes", f"{choice}x", check=False).returncode == 1
    assert one.cli("push", "--yes", "--search=", check=False).returncode == 2


def test_what_is_private_stays_behind(person, on_remote):
    one, other = person(), person()
    git(one.folder, "config", "user.name", "Committer Name")
    query = f"{one.folder}/bench -I{one.home}/data /app/login"
    filing = Filing.parse({"id": "m", "title": "T", "claim": "C", "value": 1, "query": query})
    run = one.project.file(filing, Filer("mcp", session="session-1", notebook="plans.ipynb")).run
    for note in ("First thought.", f"See {one.home}/log."):
        one.project.annotate(run.run_id, note=note)
    one.file("trashed")
    one.project.delete("trashed")
    one.push()
    private = [one.home.name, "session-1", "plans", "First thought", "Committer", "trashed"]
    private += [f'"{getpass.getuser()}"', socket.gethostname()]
    assert [word for word in private if word in on_remote()] == []
    other.pull()
    assert other.project.card("m").latest.query == query.replace(str(one.home), str(other.home))
    other.project.annotate(run.run_id, excluded="Wrong.")
    other.push()
    assert one.pull() == "Pulled 1 edit from origin.\n"
    kept = one.project.run(run.run_id)
    assert (kept.excluded, kept.query, kept.provenance) == ("Wrong.", query, run.provenance)
    assert "Nothing new" in one.push()


def test_a_pulled_query_passes_the_gate(person):
    one, other = person(), person()
    one.file(query="make private")
    one.push()
    other.pull()
    assert "--approve" in other.cli("prompt", "m", check=False).stderr


def test_a_deletion_travels_and_a_purge_holds(person):
    one, other = person(), person()
    one.file()
    one.push()
    other.pull()
    one.project.delete("m")
    assert "1 edit" in one.push()
    assert "is now in the trash here" in other.pull()
    assert other.project.run_count("m") == 1
    one.project.purge("m")
    other.project.restore("m")
    other.push()
    assert ("Nothing new" in one.pull(), one.project.measurements()) == (True, [])


def test_a_card_is_known_by_its_earlier_runs(person):
    one, other = person(), person()
    one.file(None, 1, query="ours")
    other.file(None, 100, query="theirs")
    for step in (one.push, other.push, one.pull, other.pull):
        step()
    one.file("size", 2, query="ours, rewritten")
    one.push()
    other.pull()
    assert sorted(other.values().values()) == sorted(one.values().values()) == [[1, 2], [100]]


@pytest.mark.filterwarnings("ignore:.*was in the trash")
def test_people_who_take_any_turns_end_alike(person, monkeypatch):
    monkeypatch.setattr(outgoing, "_PART_BYTES", 900)
    chance, people = random.Random(15), [person() for _ in range(3)]
    for step in range(60):
        one = chance.choice(people)
        cards, action = one.project.cards(), chance.choice("ffffnxdsspp")
        if action == "f" or not cards:
            one.file(chance.choice("abc"), step)
        elif action in "nx":
            field = "note" if action == "n" else "excluded"
            one.project.annotate(chance.choice(cards).latest.run_id, **{field: f"At {step}"})
        elif action == "d":
            one.project.delete(chance.choice(cards).id)
        else:
            send(one) if action == "s" else pull(one.project, "origin")
    for one in people:
        for card in one.project.cards(trashed=True):
            one.project.restore(card.id)
        send(one)
    histories = []
    for one in (*people, person()):
        pull(one.project, "origin")
        runs = (run for id in "abc" for run in one.project.history(id))
        histories.append([(it.run_id, it.value, it.note, it.excluded) for it in runs])
        assert (send(one), pull(one.project, "origin").formats) == ((0, 0), {})
    assert histories[1:] == histories[:-1]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("history.json", b'"value":3', b'"value":"many"', "value"),
        ("history.json", b"]}]}", b"", "cut short"),
        ("history.json", b'"run_id":"', b'"run_id":"x', "not those of its index"),
        ("history.json", b'"format_version":2', b'"format_version":9', "Upgrade"),
        ("index.json", b'"runs"', b"\xff", "index.json"),
        ("index.json", b'"format_version":2', b'"format_version":9', "Upgrade"),
        ("index.json", b"", None, "index.json is missing"),
    ],
    ids=range(7),
)
def test_damage_changes_nothing_and_can_be_dropped(person, name, old, new, message):
    one, other = person(), person()
    for value in (2, 3):
        one.file(value=value)
        send(one)
    remote = Remote(one.project.checkout, "origin")
    first, last = remote.commits(remote.fetch())
    files = {it: next(remote.files([last], it)) for it in ("history.json", "index.json")}
    text = files.pop(name)
    files |= {} if new is None else {name: text.replace(old, new)}
    git(one.folder, "push", "--force", "origin", f"{remote.commit(first, files, 'Bad')}:{REF}")
    other.file("own")
    before = other.project.revision()
    refused = other.cli("pull", check=False)
    assert (refused.returncode, message in refused.stderr) == (1, True)
    assert (other.project.revision(), other.values()) == (before, {"own": [1]})
    if "damaged" in refused.stderr:
        advice = next(it for it in refused.stderr.split("`") if it.startswith("git push"))
        subprocess.run(advice.split(), cwd=other.folder, check=True)
        send(one)
        other.pull()
        assert other.values()["m"] == [2, 3]


def test_a_pull_is_no_larger_than_an_import(person, monkeypatch):
    one, other = person(), person()
    for value in range(3):
        one.file(value=value)
    send(one)
    monkeypatch.setattr(limits, "BATCH", 2)
    with pytest.raises(mw.MeasureError, match="over the limit of 2"):
        pull(other.project, "origin")


@pytest.mark.parametrize("command", ["push", "pull"])
def test_only_a_remotes_name_is_taken(person, remote, command):
    one = person()
    for name in (remote, remote.as_uri(), "--upload-pack=touch ran", "orign"):
        assert "no remote named" in one.cli(command, "--", name, check=False).stderr
    git(one.folder, "remote", "set-url", "origin", remote.with_name("gone"))
    assert "`git ls-remote` failed" in one.cli(command, check=False).stderr


def test_a_push_goes_by_what_its_own_address_holds(person, remote):
    one = person()
    one.file()
    one.push()
    git(remote.parent, "init", "--bare", "fork.git")
    git(one.folder, "remote", "set-url", "--push", "origin", remote.with_name("fork.git"))
    assert "New to origin" in one.push()


def test_one_more_run_adds_little(person, remote):
    def size():
        return sum(path.stat().st_size for path in remote.rglob("*") if path.is_file())

    one = person()
    filing = {"id": "m", "title": "Size", "claim": "Counted.", "query": "wc"}
    one.project.record_many(filing | {"value": it} for it in range(2_000))
    send(one)
    before = size()
    one.file()
    assert (send(one), size() - before < 2_000) == ((1, 0), True)
    assert len(json.loads(git(remote, "show", f"{REF}:index.json"))["runs"]) == 1


def test_a_card_that_a_pull_has_joined_to_anothers_still_asks(person, on_remote):
    one, other = person(), person()
    one.file()
    one.push()
    for query in ("select salary", "select nothing"):
        other.file(title="Private", query=query)
    assert "so they are one card here" in other.pull()
    refused = other.cli("push", check=False)
    assert (refused.returncode, "select salary" in refused.stdout) == (1, True)
    other.project.delete("m")
    assert ("Nothing new" in other.push(), "salary" in on_remote()) == (True, False)


def test_paths_that_differ_stay_different(person, on_remote, tmp_path):
    one, other = person(), person()
    git(one.folder, "worktree", "add", "--detach", beside := tmp_path / "beside")
    (link := tmp_path / "beside-link").symlink_to(one.folder)
    places = [str(it) for it in (one.home, other.home, one.folder, beside, link)]
    one.file(None, title=f"Size of {one.home}", values=dict(zip(places, range(5), strict=True)))
    one.push()
    assert (str(one.home) in on_remote(), "beside" in on_remote()) == (False, False)
    other.pull()
    assert list(other.project.cards()[0].latest.values.values()) == [0, 1, 2, 3, 4]


def test_an_id_does_not_give_a_home_folder_away(repo, monkeypatch):
    monkeypatch.setenv("HOME", "/home/some-login")
    paths = LocalPaths(find_checkout())
    assert paths.hidden_in_id("size-of-home-some-login-data") == "size-of-home-data"


def test_a_deletion_that_was_undone_is_no_news_and_a_failure_can_be_dismissed(person):
    one, other = person(), person()
    run = one.file()
    for step in (lambda id: None, one.project.delete, one.project.restore):
        step("m")
        send(one)
    one.project.annotate(run.run_id, failure="No disk.")
    send(one)
    assert "trash" not in other.pull()
    other.cli("rerun", "m", "--cancel")
    assert other.project.card("m").latest.failure is None
