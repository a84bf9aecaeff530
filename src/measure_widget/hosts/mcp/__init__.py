"""The MCP server: the host through which agents file and read."""
