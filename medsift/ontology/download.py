"""Gets MeSH from the National Library of Medicine, or from a mirror of its folder."""

import datetime
import shutil
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from medsift.errors import MedsiftError, UsageError
from medsift.files import replacing

NLM = "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh"
_FILES = ("desc{}.gz", "supp{}.gz", "pa{}.xml")
_TIMEOUT = 60  # seconds


def download_mesh(
    folder: str | PathLike[str],
    year: int | None = None,
    url: str | None = None,
    on_file: Callable[[Path], object] = lambda _: None,
) -> list[Path]:
    """Each file appears whole or not at all. Returns their paths."""
    url, folder = (url or NLM).rstrip("/"), Path(folder)
    if not url.startswith(("https://", "http://")):
        raise UsageError("the URL must start with https:// or http://; files on disk are loaded with --terminology")
    this_year = datetime.date.today().year
    # A release appears late in the year before its own, and sometimes early in its own.
    years = [year] if year else [this_year + 1, this_year, this_year - 1]
    for release in years:
        paths = [folder / name.format(release) for name in _FILES]
        if _fetch(url, paths[0]):
            on_file(paths[0])
            for path in paths[1:]:
                if not _fetch(url, path):
                    raise MedsiftError(f"{url} has no {path.name}; try again later, or give another --url")
                on_file(path)
            return paths
    raise MedsiftError(f"{url} has no MeSH for {' or '.join(map(str, years))}; give --year or another --url")


def _fetch(url: str, path: Path) -> bool:
    """False if the server has no such file."""
    from http.client import HTTPException, IncompleteRead
    from urllib.error import HTTPError
    from urllib.request import urlopen

    try:
        with urlopen(f"{url}/{path.name}", timeout=_TIMEOUT) as response:
            # Some servers answer for a missing file with a page, and no error.
            if response.headers.get_content_type() == "text/html":
                return False
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as temporary, temporary.open("wb") as file:
                shutil.copyfileobj(response, file)
                if response.length:
                    raise IncompleteRead(b"", response.length)
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(error, HTTPError) and error.code == 404:
            return False
        cause = "it was cut short" if isinstance(error, IncompleteRead) else getattr(error, "reason", error)
        raise MedsiftError(f"{path} could not be got from {url} ({cause}); try again, or copy it there") from None
    return True
