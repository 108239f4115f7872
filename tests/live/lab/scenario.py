"""The steps that every scenario shares: flag, apply, diagnose, fix, and find it cured."""

import shutil
from pathlib import Path

import yaml

from lab import planelint, workload
from lab.barrier import CONFIGURATIONS, wait_for_webhooks
from lab.control_plane import ControlPlane
from lab.kubectl import Kubectl, Outcome
from lab.planelint import Finding, Report
from lab.recording import Recording
from lab.stand_in import StandIn
from lab.waiting import wait_for

MANIFESTS = Path(__file__).parent.parent / "manifests"


class Scenario:
    def __init__(self, plane: ControlPlane, folder: Path) -> None:
        self.plane = plane
        self.kubectl = Kubectl(plane.kubeconfig, folder)
        self.manifest = folder / "deploy.yaml"
        self._folder = folder
        self._servers: list[StandIn] = []
        self._recording = self._record("fault")

    def load(self, name: str, *, flagged_by: str) -> Finding:
        """Take a manifest, in which planelint must find this fault and no other."""
        text = (MANIFESTS / f"{name}.yaml").read_text()
        self.manifest.write_text(text.replace("CA_BUNDLE", self.plane.authority.bundle))
        findings = planelint.check(self.manifest).above_notes()
        assert [finding.rule for finding in findings] == [flagged_by], findings
        return findings[0]

    def apply(self, manifest: Path | None = None) -> Outcome:
        outcome = self.kubectl("apply", "--filename", manifest or self.manifest)
        wait_for_webhooks(self.plane)
        return outcome

    def apply_without_racing(self) -> Outcome:
        """Apply in file order, as kubectl does, but let no object slip past a webhook that was only just stored."""
        outcomes = []
        for document in yaml.safe_load_all(self.manifest.read_text()):
            outcomes.append(self.kubectl("apply", "--filename=-", stdin=yaml.safe_dump(document)))
            if "webhooks" in document:
                wait_for_webhooks(self.plane)
        return Outcome(all(each.succeeded for each in outcomes), "".join(each.output for each in outcomes))

    def split_off(self, kind: str) -> Path:
        """Move the objects of this kind from the manifest to a file of their own."""
        documents = list(yaml.safe_load_all(self.manifest.read_text()))
        part = self._folder / f"{kind.lower()}.yaml"
        part.write_text(yaml.safe_dump_all(document for document in documents if document["kind"] == kind))
        self.manifest.write_text(yaml.safe_dump_all(document for document in documents if document["kind"] != kind))
        return part

    def serve(self, namespace: str, service: str) -> StandIn:
        self._servers.append(workload.serve(self.plane, namespace, service))
        return self._servers[-1]

    def expect_diagnosis(self, rule: str, *, log: str, caused_by: str | None) -> Finding:
        """planelint must find the failure in this log, and link it to the manifest."""
        # A process may log a failure after its client has seen it.
        findings = wait_for(
            f"{rule} in {self._recording.folder / log}",
            lambda: [finding for finding in self.lint().of(rule) if finding.file == log],
        )
        linked = [finding for finding in findings if caused_by is None or caused_by in finding.causes]
        assert linked, f"not linked to {caused_by}: {findings}"
        return linked[0]

    def start_again(self) -> None:
        """Leave what has been logged so far behind."""
        self._recording = self._record("cure")

    def expect_cured(self, *rules: str, log: str | None = None) -> None:
        """The manifest must be clean, and the logs since `start_again`, or this one, free of these findings."""
        report = self.lint()
        in_manifest = [finding for finding in report.above_notes() if finding.file == self.manifest.name]
        in_logs = [finding for finding in report.findings if finding.rule in rules and log in (None, finding.file)]
        assert not in_manifest, in_manifest
        assert not in_logs, in_logs

    def lint(self) -> Report:
        folder = self._recording.save()
        if self.manifest.exists():
            shutil.copy(self.manifest, folder)
        return planelint.check(*sorted(folder.iterdir()))

    def uninstall(self) -> None:
        self.kubectl("delete", "--ignore-not-found", "--filename", self.manifest).expect_success()
        wait_for_webhooks(self.plane)

    def clean_up(self) -> None:
        """Remove whatever reaches beyond the scenario's own namespace, and restart what it brought down."""
        self.plane.api.call("DELETE", CONFIGURATIONS)
        self.plane.api.call("DELETE", "/apis/apiregistration.k8s.io/v1/apiservices?labelSelector=scenario")
        wait_for_webhooks(self.plane)
        for server in self._servers:
            server.stop()
        self.plane.start_controllers()

    def _record(self, step: str) -> Recording:
        return Recording([self.kubectl.log, *(process.log for process in self.plane.processes)], self._folder / step)
