"""What the scripted model does in the tests: measure, file, and answer a re-run prompt."""

import json
import re

from rig.model import Shell, Tool
from support import cli

RERUN = "re-run a measurement"
QUERY = "wc -l < orders.csv"


def start(agent, orders=3):
    """Registers our server as a user would, and starts the client in a project with some data."""
    write_orders(agent.folder, orders)
    cli("init", "--agent", agent.name, cwd=agent.folder)
    agent.on(RERUN, rerun)
    agent.start()
    if agent.name == "claude":  # It takes prompts before its servers are up; Codex waits.
        agent.wait(lambda: json.loads(cli("sessions", "--json", cwd=agent.folder).stdout))
    return agent


def write_orders(folder, count):
    (folder / "orders.csv").write_text("an order\n" * count)


def record(value, id="orders", query=QUERY):
    fields = {"id": id, "title": id, "claim": "Counted.", "query": query, "value": value}
    return Tool("record_measurement", fields)


def call(tool):
    """Tries again while the server is still connecting."""
    while "No such tool" in (reply := (yield tool)):
        yield Shell("sleep 0.5")
    return reply


def printed(reply):
    """The number that a command printed, without the client's wrapping; `None` if it failed."""
    last = reply.strip().rpartition("\n")[2]
    output = json.loads(last)["output"].strip() if last.startswith("{") else last
    return int(output) if output.isdigit() else None


def measure(prompt):
    yield from call(record(printed((yield Shell(QUERY)))))


def rerun(prompt):
    """Knows nothing but what the prompt says."""
    details, query = re.findall(r"^```\w*\n(.*?)\n```$", prompt, re.DOTALL | re.MULTILINE)[-2:]
    id, value = json.loads(details)["id"], printed((yield Shell(query)))
    if value is None:
        yield Tool("report_failure", {"id": id, "reason": "The file is gone."})
    else:
        yield record(value, id, query)


def settled(agent, project, id="orders", runs=1):
    """The card's latest run, once its verification and its tokens are in."""

    def latest():
        card = next((each for each in project.cards() if each.id == id), None)
        if card and card.run_count == runs and card.latest.verification.status != "pending":
            return card.latest.tokens and card.latest
        return None

    return agent.wait(latest)
