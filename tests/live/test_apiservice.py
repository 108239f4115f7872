"""An aggregated API that nothing serves."""

from lab import planelint
from lab.scenario import Scenario
from lab.waiting import wait_for

BYSTANDER = "/api/v1/namespaces/bystander"


def test_dead_apiservice(scenario: Scenario) -> None:
    cause = "config-apiservice-service-missing"
    scenario.load("dead-apiservice", flagged_by=cause)
    api = scenario.plane.api

    def deletion_is_stuck() -> bool:
        conditions = api.get(BYSTANDER)["status"].get("conditions", [])
        return any(each["reason"] == "DiscoveryFailed" for each in conditions)

    scenario.apply().expect_success()
    scenario.serve("metrics", "gauges")
    scenario.expect_diagnosis("apiservice-unavailable", log="kube-apiserver.log", caused_by=cause)
    scenario.kubectl("get", "--raw=/apis/gauges.example/v1").expect_failure("ServiceUnavailable")
    # The harm spreads: no namespace can be deleted, since nobody can tell what it holds.
    scenario.kubectl("create", "namespace", "bystander").expect_success()
    scenario.kubectl("delete", "namespace", "bystander", "--wait=false").expect_success()
    wait_for("the deletion of a namespace to get stuck", deletion_is_stuck)
    scenario.expect_diagnosis("apiservice-unavailable", log="kube-controller-manager.log", caused_by=cause)

    planelint.fix(scenario.manifest, cause)
    scenario.apply().expect_success()
    wait_for("the deletion of the namespace to finish", lambda: not api.answers(BYSTANDER))
    scenario.start_again()
    scenario.kubectl("get", "--raw=/apis/gauges.example/v1").expect_success()
    assert "Gauge" in scenario.kubectl("api-resources").output
    scenario.expect_cured("apiservice-unavailable")
