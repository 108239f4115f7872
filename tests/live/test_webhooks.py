"""Webhooks that break an install, or the cluster."""

from lab import planelint, workload
from lab.control_plane import SYSTEM_LEASES
from lab.process import Process
from lab.scenario import Scenario
from lab.waiting import wait_for

WEBHOOK_FAILURES = ["webhook-service-missing", "webhook-not-ready", "webhook-port-mismatch", "webhook-tls"]

LEASE = "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: probe, namespace: default}}"


def test_webhook_before_its_service(scenario: Scenario) -> None:
    cause = "config-webhook-before-service"
    flagged = scenario.load("webhook-before-service", flagged_by=cause)

    scenario.apply_without_racing().expect_failure('service "policy" not found')
    for log in ["kube-apiserver.log", "kubectl.log"]:
        scenario.expect_diagnosis("webhook-service-missing", log=log, caused_by=cause)

    # A second apply would find the Service there, so the advice has to work on a first one.
    assert "apply it once the pods behind policy are ready" in flagged.help
    scenario.uninstall()
    scenario.start_again()
    configuration = scenario.split_off("ValidatingWebhookConfiguration")
    scenario.apply().expect_success()
    server = scenario.serve("early", "policy")
    scenario.apply(configuration).expect_success()
    scenario.kubectl("create", "secret", "generic", "probe", "--namespace=early").expect_success()
    assert "probe" in server.reviewed
    scenario.expect_cured(*WEBHOOK_FAILURES)


def test_webhook_intercepts_its_own_pods(scenario: Scenario) -> None:
    cause = "config-webhook-intercepts-own-pods"
    scenario.load("webhook-intercepts-own-pods", flagged_by=cause)

    scenario.apply_without_racing().expect_success()
    for log in ["kube-apiserver.log", "kube-controller-manager.log"]:
        scenario.expect_diagnosis("webhook-not-ready", log=log, caused_by=cause)
    assert workload.pods(scenario.plane, "deadlock") == []

    planelint.fix(scenario.manifest, cause)
    scenario.apply().expect_success()
    server = scenario.serve("deadlock", "policy")
    scenario.start_again()
    scenario.kubectl("run", "probe", "--image=registry.example/probe:1.0", "--dry-run=server").expect_success()
    assert "probe" in server.reviewed
    scenario.expect_cured(*WEBHOOK_FAILURES)


def test_webhook_calls_a_port_that_its_service_lacks(scenario: Scenario) -> None:
    cause = "config-backend-port-mismatch"
    scenario.load("port-mismatch", flagged_by=cause)
    create_secret = ["create", "secret", "generic", "probe", "--namespace=ports"]

    scenario.apply().expect_success()
    server = scenario.serve("ports", "policy")
    scenario.kubectl(*create_secret).expect_failure("no service port 443 found")
    for log in ["kube-apiserver.log", "kubectl.log"]:
        scenario.expect_diagnosis("webhook-port-mismatch", log=log, caused_by=cause)

    planelint.fix(scenario.manifest, cause)
    scenario.apply().expect_success()
    scenario.start_again()
    scenario.kubectl(*create_secret).expect_success()
    assert "probe" in server.reviewed
    scenario.expect_cured(*WEBHOOK_FAILURES)


def test_webhook_on_leases(scenario: Scenario) -> None:
    cause = "config-webhook-blocks-system"
    scenario.load("webhook-on-leases", flagged_by=cause)
    controllers = scenario.plane.controllers

    # Its server is never started: the finding is about what happens while it is down.
    scenario.apply().expect_success()
    wait_for("the controllers to exit", lambda: not any(controller.running for controller in controllers))
    scenario.expect_diagnosis("webhook-not-ready", log="kube-apiserver.log", caused_by=cause)
    for controller in controllers:
        scenario.expect_diagnosis("lease-renewal-failed", log=controller.log.name, caused_by=cause)
        lost = scenario.expect_diagnosis("leader-election-lost", log=controller.log.name, caused_by=cause)
        assert lost.severity == "error"

    planelint.fix(scenario.manifest, cause)
    scenario.apply().expect_success()
    scenario.kubectl("create", "--filename=-", stdin=LEASE).expect_failure("connection refused")
    scenario.plane.start_controllers()
    scenario.start_again()
    for controller in controllers:
        wait_for_renewal(scenario, controller)
    # A renewal can also fail because the machine is slow. One that the webhook refused is among its failures.
    scenario.expect_cured(*WEBHOOK_FAILURES, "leader-election-lost")


def wait_for_renewal(scenario: Scenario, controller: Process) -> None:
    def renewed_at() -> object:
        return scenario.plane.api.get(f"{SYSTEM_LEASES}/{controller.program}")["spec"]["renewTime"]

    before = renewed_at()
    controller.wait_until(f"a renewal of the lease of {controller.program}", lambda: renewed_at() != before)
