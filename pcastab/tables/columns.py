"""Name a table's columns and rows, and find the columns that an option names."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from pcastab._support import checks
from pcastab.words import joined, quoted

Names = Hashable | Iterable[Hashable]


def unique_names(headers: Iterable[Hashable]) -> list[str]:
    """Turn headers into distinct strings, numbering repeats as in "x", "x (2)"."""
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for position, header in enumerate(headers):
        name = base = str(header).strip() or f"Unnamed: {position}"
        while name in names:
            repeats[base] = repeats.get(base, 1) + 1
            name = f"{base} ({repeats[base]})"
        names[name] = None
    return list(names)


def find(option: str, wanted: Names, names: list[str]) -> list[str]:
    """Return the names of columns that are given by name, by position, by a mask, or as "a,b"."""
    known = set(names)
    if isinstance(wanted, str):
        wanted = [wanted] if wanted in known else [one for one in wanted.split(",") if one.strip()]
    items = [] if wanted is None else list(wanted) if isinstance(wanted, Iterable) else [wanted]
    if any(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != len(names) or np.asarray(items).dtype != bool:
            raise ValueError(f"A mask in `{option}` must cover each of the {len(names):,} columns.")
        return [name for name, is_wanted in zip(names, items, strict=True) if is_wanted]
    found = []
    for name in items:
        if str(name).strip() in known:
            found.append(str(name).strip())
        elif isinstance(name, int | np.integer) and 0 <= name < len(names):
            found.append(names[name])
        else:
            raise ValueError(
                f"`{option}` names {quoted(name)}, but the table's columns are "
                f"{listed(names)}.{checks.suggestion(name, names)}"
            )
    return list(dict.fromkeys(found))


def listed(names: Iterable[object], most: int = 20) -> str:
    """Quote names and join them, as in “a”, “b” and “c”."""
    return joined([quoted(name) for name in names], most)


def place(index: pd.Index, position: int) -> str:
    """Say where a row is, counting the first row of data as 1."""
    line = f" (line {index[position]} of the file)" if index.name == "line" else ""
    return f"row {position + 1}{line}"


def as_text(column: pd.Series) -> pd.Series:
    """Write a column of any type, even of bytes or lists, as trimmed strings."""
    return column.astype(object).map(str, na_action="ignore").astype("string").str.strip()
