"""What a kubelet and kube-proxy would do for a Service: once it has a pod, make it answer."""

from lab.api import Json
from lab.control_plane import ControlPlane
from lab.network import NODE_ADDRESS
from lab.stand_in import StandIn
from lab.waiting import wait_for


def pods(plane: ControlPlane, namespace: str) -> list[Json]:
    found: list[Json] = plane.api.get(f"/api/v1/namespaces/{namespace}/pods")["items"]
    return found


def serve(plane: ControlPlane, namespace: str, service: str) -> StandIn:
    spec = plane.api.get(f"/api/v1/namespaces/{namespace}/services/{service}")["spec"]
    wait_for(
        f"a pod behind Service {namespace}/{service}",
        lambda: any(spec["selector"].items() <= pod["metadata"]["labels"].items() for pod in pods(plane, namespace)),
    )
    [port] = spec["ports"]
    server = StandIn(spec["clusterIP"], port["port"], plane.authority.server(f"{service}.{namespace}.svc"))
    # The aggregator does not call a Service that has no endpoints.
    endpoints = {
        "apiVersion": "discovery.k8s.io/v1",
        "kind": "EndpointSlice",
        "metadata": {"name": service, "labels": {"kubernetes.io/service-name": service}},
        "addressType": "IPv4",
        "ports": [{"name": port.get("name", ""), "port": port["targetPort"]}],
        "endpoints": [{"addresses": [NODE_ADDRESS], "conditions": {"ready": True}}],
    }
    plane.api.apply(f"/apis/discovery.k8s.io/v1/namespaces/{namespace}/endpointslices/{service}", endpoints)
    return server
