"""Waiting on a condition."""

import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

# Only a failing test waits this long, so it is sized for an overloaded machine.
PATIENCE_SECONDS = 180
POLL_SECONDS = 0.2


def wait_for(what: str, attempt: Callable[[], Result | None]) -> Result:
    """Return the first result of `attempt` that is true."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := attempt()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {PATIENCE_SECONDS}s for {what}")
        time.sleep(POLL_SECONDS)
    return result
