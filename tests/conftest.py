import os
import shutil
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


@pytest.fixture(scope="session")
def sample():
    import medsift

    return Path(medsift.__file__).parent / "sample"


@pytest.fixture(scope="session")
def sample_index(sample, tmp_path_factory):
    """The demo's notes and articles, with the real encoder's vectors. Not to be changed."""
    import medsift

    folder = tmp_path_factory.mktemp("sample") / "demo.idx"
    with medsift.Index.build(folder, [sample / "notes.jsonl", sample / "articles.jsonl"]) as index:
        yield index


@pytest.fixture
def index_of(tmp_path):
    """Builds an index from rows, or from texts, whose ids are then their places."""
    import medsift

    folders = []

    def build(*documents, kind=None, vectors=False):
        rows = [{"id": str(at), "text": row} if isinstance(row, str) else row for at, row in enumerate(documents)]
        folders.append(tmp_path / f"{len(folders)}.idx")
        return medsift.Index.build(folders[-1], rows, medsift.ReadOptions(kind), vectors=vectors)

    yield build
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)  # each holds a copy of the vocabulary
