"""Registering the MCP server with clients (`init`), and finding what is wrong (`doctor`)."""
