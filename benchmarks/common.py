"""Where the benchmarks read and write."""

import os
from pathlib import Path

DATA = Path(os.environ.get("MEDSIFT_DATA", Path(__file__).parents[2] / "shared" / "data"))
WORK = Path(os.environ.get("MEDSIFT_WORK", Path(__file__).parent / "work"))
