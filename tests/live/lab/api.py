"""Direct requests to the API server, for setting up and observing. What a user would do goes through kubectl."""

import json
import ssl
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPSConnection
from typing import Any

from lab.certificates import Authority, Identity
from lab.network import NODE_ADDRESS
from lab.waiting import PATIENCE_SECONDS

Json = dict[str, Any]

PORT = 6443


class Api:
    def __init__(self, authority: Authority, user: Identity) -> None:
        self._tls = ssl.create_default_context(cafile=authority.certificate)
        # From Python 3.13 the default asks for extensions that these certificates have no use for.
        self._tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self._tls.load_cert_chain(user.certificate, user.key)

    def answers(self, path: str) -> bool:
        try:
            return receive(self.send("GET", path))[0] == HTTPStatus.OK
        except OSError:
            return False

    def get(self, path: str) -> Json:
        found: Json = json.loads(self.call("GET", path))
        return found

    def create(self, collection: str, body: Json) -> None:
        self.call("POST", collection, json.dumps(body))

    def apply(self, path: str, body: Json) -> None:
        self.call("PATCH", f"{path}?fieldManager=lab", json.dumps(body))

    def delete(self, path: str) -> None:
        if self.answers(path):
            self.call("DELETE", path)

    def call(self, method: str, path: str, body: str | None = None) -> str:
        status, text = receive(self.send(method, path, body))
        if status >= HTTPStatus.MULTIPLE_CHOICES:
            raise RuntimeError(f"{method} {path} gave {status}: {text}")
        return text

    def send(self, method: str, path: str, body: str | None = None) -> HTTPSConnection:
        """Send a request without waiting for its answer, which `receive` reads."""
        content_type = "application/apply-patch+yaml" if method == "PATCH" else "application/json"
        connection = HTTPSConnection(NODE_ADDRESS, PORT, context=self._tls, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, path, body, {"Content-Type": content_type})
        except OSError:
            connection.close()
            raise
        return connection


def receive(connection: HTTPSConnection) -> tuple[int, str]:
    with closing(connection):
        response = connection.getresponse()
        return response.status, response.read().decode()
