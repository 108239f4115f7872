"""kubectl, with all that it prints kept as a log."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from lab.waiting import PATIENCE_SECONDS


@dataclass(frozen=True)
class Outcome:
    succeeded: bool
    output: str

    def expect_success(self) -> None:
        assert self.succeeded, self.output

    def expect_failure(self, reason: str) -> None:
        """`reason` is a regex."""
        assert not self.succeeded, self.output
        assert re.search(reason, self.output), f"no {reason} in:\n{self.output}"


class Kubectl:
    def __init__(self, kubeconfig: Path, folder: Path) -> None:
        self._kubeconfig = kubeconfig
        self.log = folder / "kubectl.log"
        self.log.touch()

    def __call__(self, *arguments: str | Path, stdin: str = "") -> Outcome:
        outcome = run("kubectl", "--kubeconfig", self._kubeconfig, *arguments, stdin=stdin)
        with self.log.open("a") as log:
            log.write(outcome.output)
        return outcome


def run(*command: str | Path, stdin: str = "") -> Outcome:
    result = subprocess.run(
        command,
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE_SECONDS,
        check=False,
    )
    return Outcome(result.returncode == 0, result.stdout)
