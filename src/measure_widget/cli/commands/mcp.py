import click


@click.command()
def command() -> None:
    """Serve MCP on standard input and output. Agents start this; see `init`."""
    from measure_widget.hosts.mcp.server import MeasureServer

    MeasureServer().serve()
