"""Tell the columns that measure the rows from those that label, number or date them."""

import re
import warnings
from collections import Counter
from collections.abc import Container
from datetime import date, time

import numpy as np
import pandas as pd

from pcastab.eigen import Array
from pcastab.tables.cautions import Caution
from pcastab.tables.columns import as_text, listed, place
from pcastab.tables.numbers import CENSORED, MISSING_MARK
from pcastab.words import counted, joined, quoted

TIMES = "dates or times"
_UNIT = (
    r"subj(ect)?|participant|respondent|patient|person|individual|student|pupil|teacher|animal"
    r"|litter|family|household|firm|company|school|hospital|clinic|cent(re|er)|site|village"
    r"|district|county|state|country|region|team|cluster|group|batch|block|plot"
    r"|obs|observation|case|record|sample|row"
)
_IDENTIFIER = re.compile(
    rf"(?i:[psu]?id|.*[\W_]id|id[\W_].*|({_UNIT}|)[\W_]?(id|no|nr|num|number|code)?\W*)"
    r"|.*[a-z](Id|ID)"
)
_ROW_NAMES = re.compile(r"(?i)unnamed: \d+|row.?names?")  # as pandas and R write them
EVEN = 0.11  # the largest gap between a distribution function and that of equal shares
RELATED = 0.4  # arbitrary numbers seldom correlate this much with a measurement
_DATE = re.compile(
    r"(?i)\d{4}-\d\d(\D.*)?|\d{1,4}([-/.])\d\d?\2\d{1,4}(\D.*)?|\d\d?:\d\d.*"
    r"|\d{4}\W?q[1-4]|q[1-4]\W?\d{4}"
    r"|(\d\d?\W)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W+(\d\d?\W+)?\d{2,4}"
)
_DATE_HEADER = re.compile(r"(?i)(.*[\W_])?(date|datetime|timestamp)([\W_].*)?")
_YEAR_HEADER = re.compile(r"(?i)year|yr")
_CLOCK_HEADER = re.compile(r"(?i)year|yr|quarter|qtr|month|week|day|date|time|period|wave|visit")


def find(
    frame: pd.DataFrame, dates: list[str], notes: list[str], *, asked: bool
) -> tuple[Array, dict[str, str]]:
    """Return the columns that hold measurements, and the reason for leaving each other one."""
    names = list(frame.columns)
    numeric = np.array([dtype.kind in "fiu" for dtype in frame.dtypes], dtype=bool)
    in_numbers = frame if numeric.all() else frame.loc[:, numeric].reindex(columns=names)
    values = in_numbers.to_numpy(float, copy=not numeric.all())
    aside = {name: TIMES for name in dates if name in frame and not asked}
    for j in np.flatnonzero(~numeric):
        name = names[j]
        found = TIMES if name in dates else _as_numbers(name, frame[name], notes, asked=asked)
        if isinstance(found, str):
            aside[name] = found
        else:
            values[:, j] = found
    for j in np.flatnonzero(is_constant(values)):
        aside.setdefault(names[j], "empty" if np.isnan(values[:, j]).all() else "constant")
    for k in [] if asked else identifiers(values, names, aside, notes):
        aside[names[k]] = "row numbers or identifiers"
    return (values[:, [name not in aside for name in names]] if aside else values), aside


def is_constant(values: Array) -> np.ndarray:
    """Mark columns that are empty, or vary by no more than the rounding of their last digit."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    with np.errstate(invalid="ignore", over="ignore"):
        return np.isnan(low) | (high - low <= 2 * np.spacing(np.maximum(abs(low), abs(high))))


def _as_numbers(name: str, column: pd.Series, notes: list[str], *, asked: bool) -> Array | str:
    """Return the column's numbers, or else what it holds. It was `asked` for by name, or not."""
    kind = column.dtype.kind
    if kind == "c":
        raise ValueError(f"Column {quoted(name)} holds complex numbers; PCA here needs real ones.")
    if kind == "m":
        return column.dt.total_seconds().to_numpy(float, na_value=np.nan)
    if not asked and (kind == "b" or isinstance(column.dtype, pd.CategoricalDtype)):
        return "labels"
    if kind == "b":
        return column.to_numpy(float, na_value=np.nan)

    text = as_text(column).str.replace("−", "-")
    text = text.mask(text.str.fullmatch(f"(?:{MISSING_MARK})", case=False, na=True))
    numbers = pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan)
    words = np.flatnonzero(text.notna().to_numpy() & np.isnan(numbers))

    def examples(rows: np.ndarray) -> str:
        return joined([f"{quoted(column.iloc[i])} in {place(column.index, i)}" for i in rows[:3]])

    filled = text.count()
    censored = words[text.iloc[words].str.fullmatch(f"(?:{CENSORED})", case=False).to_numpy(bool)]
    if len(censored) and filled - len(words) > len(words) - len(censored):
        raise ValueError(
            f"Column {quoted(name)} has {counted(len(censored), 'value')} under a detection limit "
            f"(or over an upper one), such as {examples(censored)}. They are its most extreme "
            "values, so the analysis needs them. Put an estimate in their place (half the limit "
            "is usual when they are few), and see whether the answer depends on your choice."
        )
    if len(words) > filled / 2:
        return "text"
    if len(words) > max(1, filled / 50):
        raise ValueError(
            f"Column {quoted(name)} mixes numbers with {counted(len(words), 'word')}, such as "
            f"{examples(words)}. Correct them, declare them missing (--na), or `exclude` it."
        )
    if len(words):  # a note may be published, so unlike an error it never quotes a cell
        where = joined([place(column.index, i) for i in words.tolist()], 3)
        notes.append(f"Column {quoted(name)} has text in {where}, which counts as missing.")
    return numbers


def ratings_in_words(labels: dict[str, pd.Series], n_measurements: int) -> list[Caution]:
    """Warn of text columns that share one short list of answers, as a questionnaire's items do."""
    answers = {name: set(as_text(column).dropna().unique()) for name, column in labels.items()}
    answers = {name: found for name, found in answers.items() if 2 <= len(found) <= 11}
    uses = Counter(answer for found in answers.values() for answer in found)
    shared = {answer for answer, count in uses.items() if count >= 3}
    items = [name for name, found in answers.items() if len(found & shared) > len(found) / 2]
    # A few yes-or-no columns beside many measurements are labels, not the subject of the table.
    if len(items) < 3 or (len(items) < 3 * n_measurements and len(shared) < 3):
        return []
    text = (
        f"{len(items):,} columns look like ratings in words, and need numbers to be analysed: "
        f"{listed(items, 6)}. They are left out. Code the answers as 1, 2, … in their order."
    )
    return [Caution("ordinal", text)]


def names_units(name: str) -> bool:
    """Whether a header, such as `subject_id` or `firm`, claims to say whom each row belongs to."""
    return bool(_IDENTIFIER.fullmatch(name))


def identifiers(
    values: Array, names: list[str], aside: Container[str], notes: list[str]
) -> list[int]:
    """List the counters and identifiers among the columns that are not yet set `aside`."""
    found = [j for j in _row_counters(values) if names[j] not in aside]
    remaining = [j for j, name in enumerate(names) if name not in aside and j not in found]
    claimed = [j for j in remaining if names_units(names[j]) or _ROW_NAMES.fullmatch(names[j])]
    for j in claimed:
        if is_constant(values[:, j]) or (values[:, j] > np.floor(values[:, j])).any():
            continue
        others = pd.DataFrame(values[:, [k for k in remaining[:200] if k != j]])
        if _holds_labels(pd.Series(values[:, j]), others):
            found.append(j)
        elif names_units(names[j]):
            notes.append(
                f"Analysed {quoted(names[j])}, as its values look like measurements. If they are "
                "labels, name it in `cluster` (--cluster) or `exclude` (--exclude)."
            )
    return sorted(found)


def _row_counters(values: Array) -> list[int]:
    """List the columns that number the rows from 0 or 1, in any order and under any header."""
    n, p = values.shape
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    possible = np.flatnonzero(np.isin(low, (0, 1)) & (high == low + n - 1))
    # Ranks, tied or not, have the mean of a counter. A few rows may count up by chance.
    if not len(possible) or n < 10 or (values.mean(axis=0) == (n + 1) / 2).sum() > p / 2:
        return []
    return [j for j in possible.tolist() if (np.diff(np.sort(values[:, j])) == 1).all()]


def _holds_labels(column: pd.Series, others: pd.DataFrame) -> bool:
    """Whether the whole numbers in a column are used as labels are, in any order of the rows.

    A measurement piles up somewhere in its range, or shares the scale of the other columns.
    Labels are used about equally often, and come in runs, fill their range or follow no column.
    """
    levels, counts = np.unique(column.dropna(), return_counts=True)
    is_balanced = np.ptp(counts) == 0
    is_serial = np.mean(np.diff(levels) == 1) > 0.75  # as in 101, 102, …, 201, 202, …
    if is_balanced and (counts[0] > 1 or is_serial):
        return True
    share_up_to = counts.cumsum() / counts.sum()
    evenly_used = abs(share_up_to - np.arange(1, len(levels) + 1) / len(levels)).max() < EVEN
    fills_range = abs(share_up_to - (levels - levels[0] + 1) / (np.ptp(levels) + 1)).max() < EVEN
    same_level = (others.mean() - column.mean()).abs() < 1.5 * column.std()
    same_spread = (others.std() / column.std()).between(0.6, 1 / 0.6)
    if (same_level & same_spread).sum() >= max(2, others.shape[1] / 2):
        return False
    is_related = (others.corrwith(column).abs() > RELATED).any()
    is_even = is_balanced or (len(levels) > 10 and evenly_used)  # short scales are often even
    in_distant_runs = is_serial and np.ptp(levels) > 2 * len(levels)
    return bool(is_even and (in_distant_runs or fills_range or not is_related))


def time_columns(frame: pd.DataFrame) -> list[str]:
    """Name the columns that say when a row was observed. Numeric ones need a header to match."""
    found = []
    for name, dtype in frame.dtypes.items():
        if dtype.kind not in "fiu":
            first = frame[name].dropna().head(5)
            is_time = len(first) > 0 and all(map(_is_date, first))
        else:
            is_named = bool(_DATE_HEADER.fullmatch(name) or _CLOCK_HEADER.fullmatch(name))
            is_time = is_named and _counts_time(name, frame[name].dropna().to_numpy(float))
        if is_time:
            found.append(name)
    return found


def _is_date(cell: object) -> bool:
    return isinstance(cell, date | time | pd.Period) or bool(_DATE.fullmatch(str(cell)))


def _counts_time(name: str, values: Array) -> bool:
    """Whether numbers bear out their header, as serial days, years or the ticks of a clock."""
    moments, counts = np.unique(values, return_counts=True)
    if len(moments) < 2:
        return False
    are_days = _DATE_HEADER.fullmatch(name) and moments[0] > 10_000  # or Unix time
    are_years = _YEAR_HEADER.fullmatch(name) and moments[0] > 1500 and moments[-1] < 2200
    # A measured time would not be evenly spaced and equally frequent.
    steps = np.diff(moments)
    even = np.isclose(steps, np.median(steps), rtol=0.15, atol=0)
    equal = np.isclose(counts, np.median(counts), rtol=0.15, atol=1)
    are_ticks = _CLOCK_HEADER.fullmatch(name) and min(even.mean(), equal.mean()) >= 0.8
    return bool(are_days or are_years or are_ticks)


def as_clock(column: pd.Series) -> Array:
    """Turn a column of times into numbers in the same order, with NaN for what cannot be read."""
    if column.dtype.kind in "fiu":
        return column.to_numpy(float, na_value=np.nan)
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return column.rank(method="dense").to_numpy(float)
    text = column.astype("string").str.replace(r"(?i)^(q\d)\W?(\d{4})$", r"\2\1", regex=True)
    with warnings.catch_warnings(action="ignore"):  # pandas says how it guessed the format
        readings = [
            pd.to_datetime(text, errors="coerce", dayfirst=dayfirst, utc=True)
            for dayfirst in (False, True)
        ]
    clocks = [reading.rank(method="dense").to_numpy(float) for reading in readings]
    return max(clocks, key=lambda clock: abs(np.nansum(np.sign(np.diff(clock)))))


def runs_in_order(clock: Array) -> bool:
    """Whether time moves one way down the rows, or does so for each unit of a panel in turn."""
    steps = np.diff(clock[~np.isnan(clock)])
    forward, back = int((steps > 0).sum()), int((steps < 0).sum())
    moves_often = forward + back >= max(3, len(clock) // 12 - 1)  # a year may have twelve rows
    return bool(moves_often and max(forward, back) >= 3 * min(forward, back))
