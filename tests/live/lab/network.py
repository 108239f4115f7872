"""The addresses of the network namespace that `run` makes."""

import socket
import subprocess

# The API server refuses to advertise a loopback address. This range is reserved for documentation.
NODE_ADDRESS = "192.0.2.10"
SERVICE_RANGE = "10.96.0.0/16"


def set_up() -> None:
    """Make every cluster IP local, so that it refuses connections until a stand-in listens there."""
    if _ip("-oneline", "address", "show"):
        raise RuntimeError("this network is in use; start the tests with tests/live/run, which makes an empty one")
    socket.sethostname("control-plane")
    _ip("link", "set", "lo", "up")
    _ip("address", "add", f"{NODE_ADDRESS}/32", "dev", "lo")
    _ip("route", "add", "local", SERVICE_RANGE, "dev", "lo")


def _ip(*arguments: str) -> str:
    return subprocess.run(["ip", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout
