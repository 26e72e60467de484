"""Where the book's sources and the user's cache are."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).parent
# A wheel carries the sources inside the package; a checkout has them beside it.
SOURCES = PACKAGE / "_sources" if (PACKAGE / "_sources").is_dir() else PACKAGE.parent
DATA = SOURCES / "data"
NOTEBOOKS = SOURCES / "notebooks"
QUICK = SOURCES / "book" / "parameters" / "quick.yml"


def cache_folder() -> Path:
    """Return the folder that the commands and the notebooks share by default."""
    return Path(os.environ.get("PCASTAB_CACHE") or user_cache_path("pcastab"))
