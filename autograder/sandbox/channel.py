"""Messages between the grader and a student's process: one line of JSON each."""

import json
from dataclasses import dataclass
from typing import IO, Any

from autograder.common import limits


class Broken(Exception):
    """The other side has gone, or sent something that is not a message."""


@dataclass(frozen=True)
class Channel:
    reader: IO[bytes]
    writer: IO[bytes]

    def send(self, **message: Any) -> None:
        try:
            self.writer.write(json.dumps(message).encode() + b"\n")
            self.writer.flush()
        except OSError as error:
            raise Broken from error

    def receive(self) -> dict[str, Any]:
        try:
            line = self.reader.readline(limits.MESSAGE_BYTES)
            if line.count(b"[") + line.count(b"{") > limits.NOTEBOOK_BRACKETS:
                raise Broken
            message = json.loads(line)
        except (OSError, ValueError, RecursionError) as error:
            raise Broken from error
        if not isinstance(message, dict):
            raise Broken
        return message
