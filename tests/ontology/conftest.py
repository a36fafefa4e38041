import shutil
from pathlib import Path

import pytest

from medsift.ontology.vocabulary import Vocabulary
from tests.ontology.releases import edition


@pytest.fixture(scope="session")
def vocabulary():
    return Vocabulary.builtin()


@pytest.fixture(scope="session")
def named(vocabulary):
    def number(name):
        found = vocabulary.named(name)
        assert found is not None, name
        return found

    return number


@pytest.fixture(scope="session")
def snomed_zip(tmp_path_factory):
    """As it is downloaded: the snapshot and the full release, and a readme."""
    folder = tmp_path_factory.mktemp("snomed")
    release = edition()
    release.write(release.write(folder / "release"), "Full")
    (folder / "release" / "Readme.txt").write_text("A release for the tests.")
    return Path(shutil.make_archive(folder / "SnomedCT", "zip", folder, "release"))


@pytest.fixture(scope="session")
def snomed(snomed_zip):
    return Vocabulary.with_terminologies([snomed_zip])


def is_kind(vocabulary, child, parent):
    """Each by a key or a name."""
    numbers = [vocabulary.number(each) if ":" in each else vocabulary.named(each) for each in (child, parent)]
    assert None not in numbers, (child, parent)
    return numbers[1] in [numbers[0], *vocabulary.ancestors(numbers[0], strict=True)]
