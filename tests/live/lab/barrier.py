"""Knowing when the API server acts on a change to its validating webhooks, which is a moment after it stores it."""

from uuid import uuid4

from lab.control_plane import ControlPlane
from lab.network import NODE_ADDRESS
from lab.stand_in import StandIn
from lab.waiting import wait_for

CONFIGURATIONS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
PORT = 9443


def wait_for_webhooks(plane: ControlPlane) -> None:
    """Changes take effect in order. So once a webhook that is registered now gets a call, all earlier ones hold."""
    mark = uuid4().hex
    webhook = {
        "name": "barrier.lab.example",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "timeoutSeconds": 30,
        "clientConfig": {"url": f"https://{NODE_ADDRESS}:{PORT}", "caBundle": plane.authority.bundle},
        "objectSelector": {"matchLabels": {"barrier": mark}},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["podtemplates"]}],
    }
    probe = {
        "metadata": {"name": mark, "labels": {"barrier": mark}},
        "template": {"spec": {"containers": [{"name": "probe", "image": "probe"}]}},
    }
    server = StandIn(NODE_ADDRESS, PORT, plane.authority.server(NODE_ADDRESS))

    def probe_is_reviewed() -> bool:
        plane.api.create("/api/v1/namespaces/default/podtemplates?dryRun=All", probe)
        return mark in server.reviewed

    try:
        plane.api.create(CONFIGURATIONS, {"metadata": {"name": mark}, "webhooks": [webhook]})
        wait_for("the API server to load its webhooks", probe_is_reviewed)
    finally:
        plane.api.delete(f"{CONFIGURATIONS}/{mark}")
        server.stop()
