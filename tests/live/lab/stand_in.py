"""An HTTPS server that plays a webhook or an aggregated API, since no container runs here."""

import json
import socketserver
import ssl
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlsplit

from lab.api import Json
from lab.certificates import Identity


class StandIn(socketserver.ThreadingTCPServer):
    """Admits whatever it is asked to review, and serves an API group that has one resource."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, address: str, port: int, identity: Identity) -> None:
        super().__init__((address, port), _Handler)
        self.reviewed: list[str] = []
        """The name of each object that it has admitted."""
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(identity.certificate, identity.key)
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_POST(self) -> None:
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        self.server.reviewed.append(request.get("name", ""))
        self._answer(review | {"response": {"uid": request["uid"], "allowed": True}})

    def do_GET(self) -> None:
        match urlsplit(self.path).path.split("/")[1:]:
            case ["apis", group, version]:
                gauges = {"name": "gauges", "singularName": "gauge", "kind": "Gauge", "verbs": ["get"]}
                listing = {"groupVersion": f"{group}/{version}", "resources": [gauges]}
                self._answer({"apiVersion": "v1", "kind": "APIResourceList"} | listing)
            case ["openapi", "v2" | "v3"]:
                self._answer({"swagger": "2.0", "paths": {}})
            case _:
                self.send_error(HTTPStatus.NOT_FOUND)

    def log_message(self, format: str, *args: object) -> None:
        """Keep requests out of the tests' output."""

    def _answer(self, document: Json) -> None:
        body = json.dumps(document).encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
