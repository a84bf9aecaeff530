import click

from measure_widget.cli.output import json_option, print_json, say
from measure_widget.model.errors import MeasureError

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@click.command()
@click.option("--verbose", "-v", is_flag=True, help="Also show what is fine.")
@json_option
def command(verbose: bool, as_json: bool) -> None:
    """Say what is wrong with this project's set-up, and how to fix it."""
    from measure_widget.agents.setup.doctor import diagnose
    from measure_widget.workspace.checkout import find_checkout

    findings = []
    for finding in diagnose(find_checkout()):
        findings.append(finding)
        if not as_json and (verbose or finding.level != "ok"):
            line = f"{finding.level:8} {finding.subject}: {finding.message}"
            say(line, fg=_COLOURS[finding.level])
            if finding.fix:
                say(f"{'':8} Fix: {finding.fix}")
    if as_json:
        print_json(findings)
    elif all(finding.level == "ok" for finding in findings):
        say("Nothing is wrong with this project's set-up.")
    if broken := dict.fromkeys(f.subject for f in findings if f.level == "error"):
        raise MeasureError(f"The set-up needs attention: {', '.join(broken)}.")
