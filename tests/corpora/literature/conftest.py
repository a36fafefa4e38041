import pytest

from medsift.corpora.reading import read_changes


@pytest.fixture
def changes(tmp_path):
    """The records and removals of text or bytes, saved under a name that says nothing of the format."""

    def save_and_read(content, name="export.txt", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_changes(tmp_path / name, **options))

    return save_and_read
