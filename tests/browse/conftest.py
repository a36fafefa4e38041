import json

import pytest

import medsift


@pytest.fixture(scope="session")
def rows(sample):
    return {
        kind: [json.loads(line) for line in (sample / f"{kind}.jsonl").read_text().splitlines()]
        for kind in ("notes", "articles")
    }


@pytest.fixture(scope="session")
def charts(rows, tmp_path_factory):
    """The sample without vectors, in several segments. Not to be changed."""
    with medsift.Index.build(
        tmp_path_factory.mktemp("charts") / "charts.idx", rows["notes"][:50], vectors=False
    ) as index:
        index.add(rows["notes"][50:] + rows["articles"], vectors=False)
        yield index
