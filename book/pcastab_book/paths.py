"""Where the book's sources are."""

from pathlib import Path

from pcastab._support.files import DATA

BOOK_PACKAGE = Path(__file__).parent
# A wheel carries the sources inside this package; in a checkout, the package is in `book/`.
_SHIPPED = BOOK_PACKAGE / "_sources"
SOURCES = _SHIPPED if _SHIPPED.is_dir() else BOOK_PACKAGE.parents[1]
DERIVED = DATA / "derived"
NOTEBOOKS = SOURCES / "notebooks"
QUICK = SOURCES / "book" / "parameters" / "quick.yml"
