"""The bundled synthetic notes, articles, topics and judgements."""

from importlib.resources import files
from pathlib import Path

from medsift.errors import MedsiftError


def copy_sample(folder: Path) -> Path:
    """Never overwrites a file that is not the sample's."""
    wanted = {
        folder / file.name: file.read_bytes() for file in (files("medsift") / "sample").iterdir() if file.is_file()
    }
    for path, content in wanted.items():
        if path.exists() and path.read_bytes() != content:
            raise MedsiftError(f"{path} exists and is not the sample's; give another folder, as in: medsift demo NEW")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in wanted.items():
        path.write_bytes(content)
    return folder
