"""Where medsift keeps what it can make again."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """`MEDSIFT_CACHE`, else the user's cache folder. It is made if need be."""
    folder = Path(os.environ.get("MEDSIFT_CACHE") or platformdirs.user_cache_dir("medsift")).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    return folder
