"""Everything that talks to coding agents: the MCP server, links, prompts and transcripts."""
