"""The control plane itself: healthy, and with etcd paused."""

import time
from http import HTTPStatus
from pathlib import Path

from lab import planelint
from lab.api import receive
from lab.scenario import Scenario

PAUSE_SECONDS = 3

# Enough of them that two end together even when the API server is short of CPU.
UNRELATED_OBJECTS = [
    *(f"/api/v1/namespaces/{name}" for name in ["default", "kube-system", "kube-public", "kube-node-lease"]),
    *(f"/apis/rbac.authorization.k8s.io/v1/clusterroles/{name}" for name in ["admin", "edit", "view", "cluster-admin"]),
]


def test_healthy_boot_is_quiet(boot_logs: Path) -> None:
    # On an overloaded machine etcd really is slow, and a finding that says so is true. So latency is not judged here.
    report = planelint.check("--ignore=latency", boot_logs)
    assert report.above_notes() == []


def test_default_verbosity_is_named_as_a_blind_spot(boot_logs: Path) -> None:
    assert any("-v=2" in spot for spot in planelint.check(boot_logs).blind_spots)


def test_paused_etcd(scenario: Scenario) -> None:
    plane = scenario.plane
    plane.set_verbosity(2)
    try:
        with plane.etcd.paused():
            requests = [plane.api.send("GET", path) for path in UNRELATED_OBJECTS]
            time.sleep(PAUSE_SECONDS)
        assert {receive(request)[0] for request in requests} == {HTTPStatus.OK}
        scenario.expect_diagnosis("etcd-stall", log="kube-apiserver.log", caused_by=None)
    finally:
        plane.set_verbosity(0)
