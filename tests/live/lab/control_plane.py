"""etcd, the API server, the controller manager and the scheduler, wired together."""

import json
from pathlib import Path

from lab.api import PORT, Api
from lab.certificates import Authority, Identity
from lab.network import NODE_ADDRESS, SERVICE_RANGE
from lab.process import Process

ETCD_URL = "http://127.0.0.1:2379"
SYSTEM_LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"


class ControlPlane:
    def __init__(self, state: Path, logs: Path) -> None:
        self._state = state
        self.authority = Authority(state / "cluster")
        admin = self.authority.client("admin", group="system:masters")
        self.api = Api(self.authority, admin)
        self.kubeconfig = self._write_kubeconfig(admin)
        self._token_key = self.authority.client("token-signer").key

        self.etcd = Process("etcd", self._etcd_flags(), logs)
        self.apiserver = Process("kube-apiserver", self._apiserver_flags(), logs)
        self.controllers = [
            Process("kube-controller-manager", self._controller_manager_flags(), logs),
            Process("kube-scheduler", self._controller_flags("system:kube-scheduler"), logs),
        ]
        self.processes = [self.etcd, self.apiserver, *self.controllers]

    def start(self) -> None:
        self.etcd.start()
        self.etcd.wait_until_logged("serving insecure client requests")
        self.apiserver.start()
        # The controller manager exits if it cannot read this ConfigMap when it starts.
        for path in ["/readyz", "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication"]:
            self._wait_until_served(self.apiserver, path)
        self.start_controllers()
        self._wait_until_served(self.controllers[0], "/api/v1/namespaces/default/serviceaccounts/default")

    def start_controllers(self) -> None:
        """Start those that are not running, as a kubelet would."""
        stopped = [controller for controller in self.controllers if not controller.running]
        for controller in stopped:
            # Otherwise the new process waits for its predecessor's lease to run out.
            self.api.delete(f"{SYSTEM_LEASES}/{controller.program}")
            controller.start()
        for controller in stopped:
            controller.wait_until_logged("successfully acquired lease")

    def set_verbosity(self, level: int) -> None:
        """Change the API server's `-v` while it runs."""
        self.api.call("PUT", "/debug/flags/v", str(level))

    def stop(self) -> None:
        for process in reversed(self.processes):
            process.kill()

    def _wait_until_served(self, process: Process, path: str) -> None:
        process.wait_until(f"an answer at {path}", lambda: self.api.answers(path))

    def _etcd_flags(self) -> dict[str, object]:
        return {
            "data-dir": self._state / "etcd",
            "listen-client-urls": ETCD_URL,
            "advertise-client-urls": ETCD_URL,
            "listen-peer-urls": "http://127.0.0.1:2380",
            "initial-advertise-peer-urls": "http://127.0.0.1:2380",
            "initial-cluster": "default=http://127.0.0.1:2380",
        }

    def _apiserver_flags(self) -> dict[str, object]:
        serving = self.authority.server(NODE_ADDRESS)
        proxy_authority = Authority(self._state / "front-proxy")
        proxy = proxy_authority.client("aggregator")
        return {
            "etcd-servers": ETCD_URL,
            "advertise-address": NODE_ADDRESS,
            "secure-port": PORT,
            "service-cluster-ip-range": SERVICE_RANGE,
            "authorization-mode": "RBAC",
            "client-ca-file": self.authority.certificate,
            "tls-cert-file": serving.certificate,
            "tls-private-key-file": serving.key,
            "service-account-issuer": "https://kubernetes.default.svc",
            "service-account-key-file": self._token_key,
            "service-account-signing-key-file": self._token_key,
            "proxy-client-cert-file": proxy.certificate,
            "proxy-client-key-file": proxy.key,
            "requestheader-client-ca-file": proxy_authority.certificate,
            "requestheader-username-headers": "X-Remote-User",
            "requestheader-group-headers": "X-Remote-Group",
        }

    def _controller_manager_flags(self) -> dict[str, object]:
        # It would otherwise create this folder under /usr.
        volume_plugins = self._state / "volume-plugins"
        volume_plugins.mkdir()
        return self._controller_flags("system:kube-controller-manager") | {
            "use-service-account-credentials": "true",
            "service-account-private-key-file": self._token_key,
            "root-ca-file": self.authority.certificate,
            "flex-volume-plugin-dir": volume_plugins,
        }

    def _controller_flags(self, user: str) -> dict[str, object]:
        kubeconfig = self._write_kubeconfig(self.authority.client(user))
        return {
            "kubeconfig": kubeconfig,
            "authentication-kubeconfig": kubeconfig,
            "authorization-kubeconfig": kubeconfig,
        }

    def _write_kubeconfig(self, user: Identity) -> Path:
        cluster = {"server": f"https://{NODE_ADDRESS}:{PORT}", "certificate-authority": str(self.authority.certificate)}
        credentials = {"client-certificate": str(user.certificate), "client-key": str(user.key)}
        kubeconfig = {
            "clusters": [{"name": "lab", "cluster": cluster}],
            "users": [{"name": "lab", "user": credentials}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
            "current-context": "lab",
        }
        path = user.key.with_suffix(".kubeconfig")
        path.write_text(json.dumps(kubeconfig))
        return path
