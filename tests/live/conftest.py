"""The one control plane that the tests share, and the last line of the output."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from lab import network
from lab.control_plane import ControlPlane
from lab.recording import Recording
from lab.scenario import Scenario


@pytest.fixture(scope="session")
def booted(tmp_path_factory: pytest.TempPathFactory) -> Iterator[tuple[ControlPlane, Path]]:
    """A control plane, and a folder with what it logged before any test touched it."""
    network.set_up()
    logs = tmp_path_factory.mktemp("control-plane", numbered=False)
    plane = ControlPlane(Path(os.environ["LIVE_SCRATCH"]), logs)
    boot = Recording([process.log for process in plane.processes], logs / "boot")
    try:
        plane.start()
        yield plane, boot.save()
    finally:
        plane.stop()


@pytest.fixture(scope="session")
def plane(booted: tuple[ControlPlane, Path]) -> ControlPlane:
    return booted[0]


@pytest.fixture
def boot_logs(booted: tuple[ControlPlane, Path]) -> Path:
    return booted[1]


@pytest.fixture
def scenario(plane: ControlPlane, tmp_path: Path) -> Iterator[Scenario]:
    scenario = Scenario(plane, tmp_path)
    yield scenario
    scenario.clean_up()


def pytest_configure() -> None:
    if "LIVE_SCRATCH" not in os.environ:
        raise pytest.UsageError("start these tests with tests/live/run, which isolates them")


def pytest_unconfigure(config: pytest.Config) -> None:
    terminal = config.pluginmanager.get_plugin("terminalreporter")
    if isinstance(terminal, pytest.TerminalReporter):
        failed = {report.nodeid for outcome in ["failed", "error"] for report in terminal.stats.get(outcome, [])}
        passed = {report.nodeid for report in terminal.stats.get("passed", [])} - failed
        if failed:
            terminal.write_line(f"live: the logs and manifests are in {config.option.basetemp}")
        terminal.write_line(f"live: {len(passed)} passed, {len(failed)} failed")
