"""Take a user's table from raw cells to numbers with a sampling unit."""

from dataclasses import replace
from typing import Any, Unpack

from pcastab.tables import sampling
from pcastab.tables.cleaning import RawTable, TableOptions
from pcastab.tables.column_cautions import column_cautions
from pcastab.tables.table import Table


def prepare(table: Any, **options: Unpack[TableOptions]) -> Table:
    """Keep a table's measurements, deal with missing cells, and find its sampling unit.

    Parameters
    ----------
    table : array_like, DataFrame or Table
        One row per observation. A `Table` is returned unchanged, and takes no options.
    **options
        As in `diagnose`.

    Examples
    --------
    >>> table = prepare([[1, 2, 5], [2, 1, 5], [3, 4, 5], [4, 3, 5], [None, 5, 5]])
    >>> table.values.shape, table.columns
    ((4, 2), ['x1', 'x2'])
    >>> table.notes[0]
    'Set aside as constant: “x3”.'
    """
    if isinstance(table, Table):
        if options:
            raise ValueError(f"`{min(options)}` cannot apply to a table that is already prepared.")
        return table
    return with_units(RawTable(table, options).clean(options), options)


def with_units(table: Table, options: TableOptions) -> Table:
    """Give a clean table its sampling unit, and the warnings about its rows and columns."""
    units, other = sampling.find_units(table, options)
    notes = [*table.notes, f"The table is read as {units}."]
    warnings = [*sampling.cautions(units), *table.warnings, *column_cautions(table)]
    return replace(table, units=units, other_reading=other, notes=notes, warnings=warnings)
