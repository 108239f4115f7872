"""Running planelint, and reading its JSON report."""

import json
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from lab.api import Json
from lab.waiting import PATIENCE_SECONDS

EXIT_TROUBLE = 2


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: str
    message: str
    help: str
    file: str
    """The name of the file that holds its primary label."""
    causes: list[str]
    """The rules that its `caused_by` leads to, or that of the finding which it is folded into."""


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    blind_spots: list[str] = field(repr=False)

    def of(self, rule: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.rule == rule]

    def above_notes(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity != "note"]


def check(*arguments: str | Path) -> Report:
    report = json.loads(_check("--format=json", *arguments))
    by_id = {finding["id"]: finding for finding in report["findings"]}

    def causes(finding: Json) -> list[str]:
        inherited = causes(by_id[finding["folded_into"]]) if finding["folded_into"] else []
        return [by_id[cause]["rule"] for cause in finding["caused_by"]] + inherited

    findings = [
        Finding(
            rule=finding["rule"],
            severity=finding["severity"],
            message=finding["message"],
            help=finding["help"],
            file=next(Path(label["path"]).name for label in finding["labels"] if label["primary"]),
            causes=causes(finding),
        )
        for finding in report["findings"]
    ]
    return Report(findings, [spot for source in report.get("sources", []) for spot in source.get("blind_spots", [])])


def fix(manifest: Path, rule: str, *arguments: str) -> None:
    before = manifest.read_text()
    _check("--fix", "--unsafe-fixes", f"--select={rule}", *arguments, manifest)
    assert manifest.read_text() != before, f"{rule} made no edit to {manifest}"


def _check(*arguments: str | Path) -> str:
    command = [os.environ["PLANELINT"], "check", "--no-config", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False)
    assert 0 <= result.returncode < EXIT_TROUBLE, f"{command} exited with {result.returncode}:\n{result.stderr}"
    return result.stdout
