"""Generated Claude Code transcripts, in the suite's own home folder."""

import json
import random
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

TOKENS = {
    "input_tokens": 12,
    "output_tokens": 340,
    "cache_read_input_tokens": 56_000,
    "cache_creation_input_tokens": 780,
}
LOG_LINE = 'src/orders.py:120: total = sum(row["price"] for row in rows)\n'


class Transcript:
    """Yesterday's shell calls, with 0.1 to 6 KB of output each, up to a size."""

    def __init__(self, megabytes: float) -> None:
        self.session, self.turns = str(uuid.uuid4()), 0
        self.path = Path.home() / f".claude/projects/-shop/{self.session}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        noise, start = random.Random(0), datetime.now(UTC) - timedelta(days=1)
        with self.path.open("w") as file:
            while file.tell() < megabytes * 1e6:
                output = LOG_LINE * noise.randrange(2, 100)
                file.write(
                    self._turn("grep -rn total src", output, start + timedelta(seconds=self.turns))
                )

    @property
    def tokens(self) -> int:
        return self.turns * sum(TOKENS.values())

    def append(self, command: str, output: str) -> None:
        with self.path.open("a") as file:
            file.write(self._turn(command, output, datetime.now(UTC)))

    def _turn(self, command: str, output: str, moment: datetime) -> str:
        self.turns += 1
        key = f"{self.session[:8]}{self.turns:08}"
        call = {"type": "tool_use", "id": key, "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": key, "content": output, "is_error": False}
        answer = {"id": f"msg_{key}", "model": "claude-sonnet-4-5", "usage": TOKENS}
        rows = [
            {
                "type": "assistant",
                "requestId": f"req_{key}",
                "message": {"role": "assistant", "content": [call], **answer},
            },
            {
                "type": "user",
                "message": {"role": "user", "content": [result]},
                "toolUseResult": {"stdout": output, "stderr": "", "interrupted": False},
            },
        ]
        stamp = moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        shared = {"sessionId": self.session, "timestamp": stamp, "cwd": "/shop", "version": "2.1.0"}
        return "".join(json.dumps(row | shared, separators=(",", ":")) + "\n" for row in rows)
