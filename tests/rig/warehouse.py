"""Another MCP server, which runs SQL on an empty database."""

import sqlite3

from mcp.server.mcpserver import MCPServer

server = MCPServer("warehouse")


@server.tool(meta={"anthropic/alwaysLoad": True})
def run_query(sql: str) -> str:
    return str(sqlite3.connect(":memory:").execute(sql).fetchall())


if __name__ == "__main__":
    server.run()
