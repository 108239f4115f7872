"""The part of some logs that was written during one step of a test."""

from collections.abc import Iterable
from pathlib import Path


class Recording:
    """Starts when it is made."""

    def __init__(self, logs: Iterable[Path], folder: Path) -> None:
        folder.mkdir()
        self.folder = folder
        self._starts = {log: len(_whole_lines(log)) for log in logs}

    def save(self) -> Path:
        """Copy what has been logged since the start into the folder."""
        for log, start in self._starts.items():
            if lines := _whole_lines(log)[start:]:
                (self.folder / log.name).write_bytes(lines)
        return self.folder


def _whole_lines(log: Path) -> bytes:
    text = log.read_bytes() if log.exists() else b""
    return text[: text.rfind(b"\n") + 1]
