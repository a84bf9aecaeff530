"""One agent session's transcript files."""

import re
from datetime import datetime
from pathlib import Path

from measure_widget.agents.transcripts import claude, codex
from measure_widget.agents.transcripts.events import Format, Thread
from measure_widget.agents.transcripts.lines import Lines, lines_since

FORMATS: tuple[Format, ...] = (claude, codex)


class Session:
    """A session of the client with this MCP name. It has files only if `FORMATS` knows it."""

    def __init__(self, client: str | None, id: str | None) -> None:
        self.id = id or ""
        usable = re.fullmatch(r"[\w-]{1,128}", self.id)  # It becomes part of a file pattern.
        self.format = next((each for each in FORMATS if usable and client == each.CLIENT), None)
        self._main: Thread | None = None
        self._unread: dict[tuple[str, Path], Lines] = {}

    @property
    def main(self) -> Thread | None:
        if self._main is None and self.format and (path := self.format.find(self.id)):
            self._main = Thread(path, self.id)
        return self._main

    def threads(self, since: datetime | None = None) -> list[Thread]:
        """Lists the main file, then the sub-agents' files. Empty until the main one is found."""
        main = self.main
        return [main, *self.format.sub_agents(main, since)] if main and self.format else []

    def received(self, request_id: str, since: datetime) -> bool:
        """Whether a prompt that holds this id has reached the agent. Cheap to ask repeatedly."""
        if not (self.format and (main := self.main)):
            return False
        key = (request_id, main.path)
        lines = self._unread.pop(key, None) or lines_since(main.path, since)
        if any(request_id.encode() in line and self.format.is_prompt(line) for line in lines):
            return True
        self._unread[key] = lines
        return False
