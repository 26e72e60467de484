"""Find the numbers that stand for a missing value, and drop, keep or fill the gaps."""

import re

import numpy as np

from pcastab.eigen import Array
from pcastab.tables import limits
from pcastab.tables.cautions import Caution
from pcastab.tables.columns import listed
from pcastab.tables.numbers import Mask
from pcastab.tables.table import spell_out
from pcastab.words import counted, joined, quoted

# Surveys count down from the nines for "refused" and "don't know".
HIGH = (9, 97, 98, 99, 997, 998, 999, 9997, 9998, 9999, 99999, 999999)
LOW = (-7, -8, -9, -77, -88, -98, -99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -99999)
CODES = (*HIGH, *LOW)
# A label that matches only raises a question. It drops nothing.
_NO_ANSWER = re.compile(r"(?i)(n.t|no) (know|appl|answer|opinion|sure)|refus|missing|^(n/?a|dk)$")
MISSING = ("drop", "complete", "keep", "mean")
_GAPS_THAT_STAY = {
    "keep": "Used every observed cell, around {}. This assumes that the gaps fall at random.",
    "mean": "Filled {} with the column's mean, which weakens correlations and makes components "
    'look more stable than they are; missing="keep" (--missing keep) does neither.',
}
FEWEST_TOGETHER = 10  # rows in which two columns must both be observed, for their correlation


def without_codes(values: Array, names: list[str], warnings: list[Caution]) -> tuple[Array, list]:
    """Empty the cells that hold a code, in a copy of `values`, and warn. Return the codes too."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    suspects = np.flatnonzero(np.isin(low, CODES) | np.isin(high, CODES))
    far = {j: _far_codes(values[:, j]) for j in suspects}
    found = {}
    for code in CODES:
        columns = [j for j in far if code in far[j]]
        is_certain = any(far[j][code] for j in columns)
        if is_certain or len(columns) >= max(2, len(names) / 10):
            coded = (values == code) & np.isin(range(len(names)), columns)
            values = np.where(coded, np.nan, values)
            where = listed([names[j] for j in columns], 4)
            found[float(code)] = f"{code:g} in {counted(coded.sum(), 'cell')} of {where}"
    text = (
        f"Took {joined(list(found.values()), 4)} as a code for a missing value, since it lies far "
        "from the other values. If it is data, pass codes=False (--no-codes)."
    )
    warnings += [Caution("missing-code", text)] if found else []
    return values, list(found)


def _far_codes(column: Array) -> dict[float, bool]:
    """Return the codes far from a column's other values, and whether this column alone is proof."""
    is_code = np.isin(column, CODES)
    rest = column[~is_code & ~np.isnan(column)]
    if len(rest) < 10 or np.ptp(rest) == 0:
        return {}
    low, high = rest.min(), rest.max()
    is_rating = low == 1 and high <= 10 and not (rest % 1).any()
    found = {}
    for code, count in zip(*np.unique(column[is_code], return_counts=True), strict=True):
        is_far = max(low - code, code - high) > 2 * (high - low)
        # One large value may be a true price; one −999, or one 99 on a scale of five, is not.
        is_certain = count > 1 or code <= -99 or is_rating
        has_wrong_sign = code < 0 <= low
        if code == 9 and is_rating and high <= 5 and count > 1:
            found[9.0] = False  # 9 is also an ordinary count
        elif code != 9 and (is_far or (has_wrong_sign and is_certain)):
            found[float(code)] = bool(is_certain)
    return found


def refuse_answers_off_the_scale(values: Array, names: list[str], value_labels: dict) -> None:
    """Ask about a column's lowest or highest value, if the file's labels set it apart."""
    for name in filter(value_labels.get, names):
        column, labels = values[:, names.index(name)], value_labels[name]
        is_scale = (np.diff(sorted(labels)) == 1).sum() >= 2
        for end in labels.keys() & {np.nanmin(column), np.nanmax(column)}:
            stands_apart = is_scale and not labels.keys() & {end - 1, end + 1}
            if stands_apart or _NO_ANSWER.search(labels[end]):
                raise ValueError(
                    f"In {quoted(name)}, {end:g} may mean that there is no answer. The file's "
                    f"labels are: {spell_out(labels)}. Take it as missing with --na {end:g} (`na` "
                    "in read_table), or as a point of the scale with --no-codes (codes=False)."
                )


def handle_gaps(values: Array, names: list[str], missing: str, notes: list[str]) -> Mask:
    """Mark the rows that have enough cells, and say what becomes of the gaps."""
    gaps = np.isnan(values)
    n, p = values.shape
    if not gaps.any():
        return np.ones(n, dtype=bool)
    observed = p - gaps.sum(axis=1)
    # One cell says nothing of any correlation.
    kept = observed >= {"drop": p, "complete": p, "keep": 2, "mean": 1}[missing]
    left = int(kept.sum())
    counts = gaps.sum(axis=0)
    worst = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    where = joined([f"{quoted(names[j])} ({counts[j]:,})" for j in worst], 8)
    # A row with no number at all is no observation, so it does not count as a loss.
    if left < 3 or (missing == "drop" and left < np.count_nonzero(observed) / 2):
        ways = ["leave out columns with `exclude` (--exclude)"]
        if missing != "keep":
            ways.append('use every observed cell with missing="keep" (--missing keep)')
        if left >= 3:
            ways.append(f'use the {left:,} complete rows: missing="complete" (--missing complete)')
        raise ValueError(
            f"Dropping the rows with missing cells would leave {left:,} of {n:,}. The gaps are in "
            f"{where}. You can {', or '.join(ways)}."
        )
    if left < n:
        why = "too few cells to use" if missing in ("keep", "mean") else "missing cells"
        dropped = f"Dropped {counted(n - left, 'row')} with {why}, leaving n = {left:,}."
        notes.append(f"{dropped} The gaps were in {where}.")
    if (gaps := gaps[kept]).any():
        cells = f"{counted(gaps.sum(), 'missing cell')} ({gaps.mean():.1%})"
        notes.append(f"{_GAPS_THAT_STAY[missing].format(cells)} The gaps are in {where}.")
    if gaps.any() and missing == "keep":
        _require_overlap(~gaps, names)
    return kept


def _require_overlap(observed: Mask, names: list[str]) -> None:
    n, p = observed.shape
    if p > (most := limits.MAX_SHORT_SIDE):
        raise ValueError(f'The size limit of missing="keep" is {most:,} columns; got {p:,}.')
    flags = observed.astype(np.float32)
    together = flags.T @ flags
    least = max(3, min(FEWEST_TOGETHER, n // 2))
    too_few = (together < least) & ~np.eye(p, dtype=bool)
    worst = too_few.sum(axis=0).argmax()
    for other in np.flatnonzero(too_few[worst]):
        raise ValueError(
            f"Columns {quoted(names[worst])} and {quoted(names[other])} are observed together in "
            f"{counted(int(together[worst, other]), 'row')}, but their correlation needs at least "
            f"{least}. Leave one out with `exclude` (--exclude)."
        )
