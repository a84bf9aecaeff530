"""The real Claude Code and Codex, driven by a scripted model."""

from rig.clients import CLIENTS, ClaudeCode, Codex
from rig.model import Native, Shell, Spawn, Tool

__all__ = ["CLIENTS", "ClaudeCode", "Codex", "Native", "Shell", "Spawn", "Tool"]
