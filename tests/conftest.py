import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The public test data, which is not part of the project."""
    folder = Path(os.environ.get("MEDSIFT_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public test data is absent; set MEDSIFT_DATA")
    return folder


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def medsift_cli(capsys, monkeypatch):
    """Runs the command line in this process."""
    from medsift.cli.app import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["medsift", *map(str, arguments)])
        status = 0
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
        return Outcome(status, *capsys.readouterr())

    return run
