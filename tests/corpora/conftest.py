import pytest

from medsift.corpora.reading import read_records


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes under a name, and reads the file's documents."""

    def save_and_read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [record.document for record in read_records([tmp_path / name], **options)]

    return save_and_read
