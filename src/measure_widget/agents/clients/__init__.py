"""The agent clients that we know. To add one, subclass `Client` in a new file and list it here."""

from measure_widget.agents.clients import claude, codex, gemini, jupyter_ai, opencode
from measure_widget.agents.clients.base import Client

CLIENTS: dict[str, type[Client]] = {
    client.name: client
    for client in (
        claude.ClaudeCode,
        codex.Codex,
        gemini.Gemini,
        opencode.Opencode,
        jupyter_ai.JupyterAI,
    )
}


def client_named(mcp_name: str | None) -> type[Client]:
    """Finds a client by its MCP name. An unknown one can file, but cannot be sent prompts."""
    known = (client for client in CLIENTS.values() if mcp_name and client.mcp_name == mcp_name)
    return next(known, Client)
