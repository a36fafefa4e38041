from dataclasses import dataclass, field

import pytest

from medsift.corpora.document import Record, Removal
from medsift.corpora.reading import read_changes


@dataclass
class Reading:
    records: list = field(default_factory=list)
    removed: list = field(default_factory=list)
    named: str = ""

    @property
    def notes(self):
        return [record.document for record in self.records]

    @property
    def texts(self):
        return {note.id: note.text for note in self.notes}


@pytest.fixture
def export(tmp_path_factory):
    """Saves files in a new folder, and reads it."""

    def save_and_read(files, **options):
        folder, reading = tmp_path_factory.mktemp("export"), Reading()
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

        def on_skipped(path, why):
            reading.named += f"{path.name}: {why}\n"

        changes = list(read_changes(folder, on_skipped=on_skipped, **options))
        reading.records = [change for change in changes if isinstance(change, Record)]
        reading.removed = [(change.id, change.patient_id) for change in changes if isinstance(change, Removal)]
        return reading

    return save_and_read
