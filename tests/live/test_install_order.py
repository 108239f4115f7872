"""Manifests whose first apply fails. A second one would succeed, so each is uninstalled before its fix is tried."""

from lab import planelint
from lab.scenario import Scenario
from lab.waiting import wait_for


def test_resource_with_its_crd(scenario: Scenario) -> None:
    cause = "config-resource-before-crd"
    flagged = scenario.load("resource-with-crd", flagged_by=cause)

    scenario.apply().expect_failure('no matches for kind "Gadget"')
    scenario.expect_diagnosis("api-not-served", log="kubectl.log", caused_by=cause)

    assert "apply the CRDs first, run `kubectl wait --for=condition=Established`" in flagged.help
    definition = scenario.split_off("CustomResourceDefinition")
    scenario.kubectl("delete", "--filename", definition).expect_success()
    wait_for("the API to go", lambda: "shop.example" not in scenario.kubectl("api-versions").output)
    scenario.start_again()
    scenario.apply(definition).expect_success()
    scenario.kubectl("wait", "--for=condition=Established", "--timeout=3m", "--filename", definition).expect_success()
    # Discovery follows that condition within milliseconds, unless the API server is starved.
    wait_for("the API to appear", lambda: "shop.example" in scenario.kubectl("api-versions").output)
    scenario.apply().expect_success()
    # The controller manager may have noticed that the CRD was deleted, and that is no part of the fault.
    scenario.expect_cured("api-not-served", log="kubectl.log")


def test_object_before_its_namespace(scenario: Scenario) -> None:
    cause = "config-object-before-namespace"
    scenario.load("object-before-namespace", flagged_by=cause)

    scenario.apply().expect_failure('namespaces "late" not found')
    scenario.expect_diagnosis("namespace-missing", log="kubectl.log", caused_by=cause)

    planelint.fix(scenario.manifest, cause)
    scenario.uninstall()
    scenario.start_again()
    scenario.apply().expect_success()
    scenario.expect_cured("namespace-missing", log="kubectl.log")
