"""The sampling unit of a table: list the readings that it allows, and ask if they disagree."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from pcastab.tables import dependence
from pcastab.tables.cautions import AboutRows, Caution, Reading
from pcastab.tables.dependence import as_clusters, first_rows, memory
from pcastab.tables.table import Decomposition, Table
from pcastab.tables.units import FEWEST_CLUSTERS, Units
from pcastab.words import counted, printable, quoted

KINDS: dict[str, AboutRows] = {
    "clusters": "clusters",
    "copies": "duplicates",
    "series": "row-order",
}


def find_units(table: Table, options: Mapping[str, Any]) -> tuple[Units, Units | None]:
    """Return the units, and the most different other reading unless an option settles them."""
    rows, numbers = options.get("rows", "auto"), table.decomposition
    if table.cluster is not None:
        if (units := as_clusters(table.others[table.cluster])).count < 2:
            raise ValueError(f"Column {quoted(table.cluster)} puts all the rows in one cluster.")
        return units, None
    if rows == "independent":
        return Units.rows(len(numbers.values)), None
    if rows != "auto":
        copies, distinct = _without_copies(numbers)
        return copies.as_series(memory(distinct).typical) if rows == "series" else copies, None
    labels = {} if options.get("cluster", "auto") is None else table.possible_labels
    return _readings(numbers, labels, table.dated)


def _readings(table: Decomposition, labels: dict, dated: bool) -> tuple[Units, Units | None]:
    """Return the leading reading of the rows, and the most different other one, if any."""
    # Copies would pass for clusters or for a series, so those are judged without them.
    copies, distinct = _without_copies(table)
    distinct_labels = {name: one.iloc[first_rows(copies.codes)] for name, one in labels.items()}
    clusters = [
        as_clusters(labels[name], effect * copies.design_effect)
        for name, effect in dependence.explaining_labels(distinct, distinct_labels)
    ]
    clusters.sort(key=lambda units: (units.too_few, -units.design_effect))
    serial = memory(distinct)
    series = [copies.as_series(serial.typical)] if serial.matters else []

    sampled = [units for units in clusters if dependence.look_sampled(labels[units.name])]
    if sampled and not (series and _are_stretches_of_a_series(table, sampled[0])):
        leading, series = sampled[0], []  # the clusters are why neighbours are alike
    elif series and (sampled or dated or dependence.runs_deep(distinct, serial)):
        leading = series[0]
    else:
        leading = copies
    allowed = [Units.rows(len(table.values)), copies, *clusters, *series]
    others = [units for units in allowed if units.option != leading.option]

    def distance(units: Units) -> float:
        return abs(np.log(units.design_effect / leading.design_effect))

    return leading, max(others, key=distance, default=None)


def _are_stretches_of_a_series(table: Decomposition, clusters: Units) -> bool:
    """Whether the groups' means are a series themselves, as those of weeks or years are."""
    means = Decomposition(clusters.sums(table.standardised) / np.bincount(clusters.codes)[:, None])
    return dependence.runs_deep(means, memory(means))


def _without_copies(table: Decomposition) -> tuple[Units, Decomposition]:
    """Return the distinct rows as units, and as a table."""
    copies = dependence.find_copies(table.values)
    distinct = Decomposition(table.values[first_rows(copies.codes)]) if copies.grouped else table
    return copies, distinct


def cautions(units: Units) -> Iterator[Caution]:
    """Say how little evidence the rows hold, if it is less than their number suggests."""
    n, verdict = len(units.codes), ""
    if units.too_few:
        verdict = f" No verdict is given, as that takes at least {FEWEST_CLUSTERS} units."
    if units.kind == "clusters":
        text = f"The {n:,} rows come in {units}, so the evidence is that of {units.count:,} units."
        yield Caution("clusters", text + verdict)
    elif units.count < n:
        text = (
            f"Only {units.count:,} of the {n:,} rows are distinct. The rest repeat one of those, "
            "in all or most of its cells, which chance does not explain. Copies count once as "
            "evidence. If they are a mistake, remove them, as they still weigh on the loadings."
        )
        yield Caution("duplicates", text + verdict)
    if units.persistent:
        text = (
            f"This series forgets its past so slowly that its {n:,} rows are worth about "
            f"{counted(max(round(units.effective_count), 1), 'independent row')}, and it may have "
            "no fixed axes at all. No number of rows needed is given. Try the changes from row to "
            'row, with transform="diff" (--transform diff).'
        )
        yield Caution("persistent-series", text)


def with_question(
    warnings: list[Caution], leading: Units, other: Units, answers: list[str]
) -> list[Caution]:
    """Put first the question that two readings raise, given the answer under each."""
    doubtful = other if leading.kind == "rows" else leading
    kind = KINDS[doubtful.kind]
    # The question takes in the plain warning of its kind, as its grounds.
    grounds = [warning.text for warning in warnings if warning.kind == kind]
    if kind == "row-order":
        grounds = ["Neighbouring rows are alike, as in order of time, but also if merely sorted."]
    elif not grounds:
        grounds = ["The groups differ: they may be fixed classes, or a sample of such groups."]
    both = tuple(map(_reading, (leading, other), answers))
    text = [f"Should the table be read as {leading}, or as {other}?", *grounds, *map(str, both)]
    question = Caution(kind, " ".join([*text, "What follows takes the first."]), both)
    return [question, *(warning for warning in warnings if warning.kind != kind)]


def _reading(units: Units, answer: str) -> Reading:
    keyword, value = units.option[0], printable(units.option[1], 200)
    in_python = json.dumps(value, ensure_ascii=False)
    return Reading(str(units), f"{keyword}={in_python} (--{keyword} {shlex.quote(value)})", answer)
