"""One program of the control plane, and its log."""

import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from lab.waiting import wait_for


class Process:
    def __init__(self, program: str, flags: Mapping[str, object], log_folder: Path) -> None:
        self.program = program
        self.log = log_folder / f"{program}.log"
        self._command = [program, *(f"--{flag}={value}" for flag, value in flags.items())]
        self._child: subprocess.Popen[bytes] | None = None
        self._log_start = 0

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def start(self) -> None:
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self._child = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def wait_until(self, what: str, condition: Callable[[], object]) -> None:
        """Wait for something that this process brings about, and give up at once if it exits."""

        def attempt() -> object:
            if not self.running:
                raise RuntimeError(f"{self.program} exited before {what}:\n{self._output()[-2000:]}")
            return condition()

        wait_for(what, attempt)

    def wait_until_logged(self, text: str) -> None:
        self.wait_until(f"{text!r} in {self.log}", lambda: text in self._output())

    @contextmanager
    def paused(self) -> Iterator[None]:
        assert self._child is not None
        self._child.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._child.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        if self._child is not None:
            self._child.kill()
            self._child.wait()

    def _output(self) -> str:
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")
