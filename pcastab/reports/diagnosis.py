"""What the report of a diagnosis says."""

import math
from collections.abc import Callable, Iterator

import pandas as pd

from pcastab.diagnosis import formats
from pcastab.diagnosis.evidence import CLEAR_GAP
from pcastab.diagnosis.formats import chance_text, figures, percent, rows_text, signed
from pcastab.diagnosis.result import Diagnosis
from pcastab.diagnosis.rotated import Rotated
from pcastab.reports import selection
from pcastab.reports.tables import MOST_ROWS, Section, verdict_cell, writer
from pcastab.words import counted, joined, quoted

TITLE = "Can I trust these components?"
ONE_BY_ONE = 5  # axes that get sentences of their own
CARRIED = 0.8  # the share of the squared loadings that counts as carrying a component
LEADING = 8  # columns shown for each component of a wide table


def answer(result: Diagnosis) -> Iterator[str]:
    """Say how many components are real, which are stable, what leads them, and which mix."""
    (headline,) = selection.answer(result.selection)
    if (kept := result.n_components) != result.selection.n_components:
        headline += f" You asked for {kept}, with {selection.share(result.selection, kept)}."
    yield headline
    if result.components["p_stable"].isna().all():
        yield f"With so few {result.units.noun}s, there is no verdict on stability."
    elif result.rotated is not None:
        yield from _rotated(result, result.rotated)
        yield f"Of the unrotated axes, {_stable(result.components.head(kept))}."
    else:
        yield from (_axis(result, k) for k in result.components.index[:ONE_BY_ONE])
        if len(later := result.components.iloc[ONE_BY_ONE:]):
            yield f"Of the later components, {_stable(later)}."
        yield from _groups(result)
    k, chance, stable = result.space
    said_of_a_group = result.rotated is None and result.groups["last"].iloc[0] == k
    if k > 1 and not math.isnan(chance) and not said_of_a_group:
        yield (
            f"The {'plane' if k == 2 else 'space'} of the {k} components kept, judged by its least "
            f"certain direction, {_verdict(stable, chance)}."
        )


def _carriers(loadings: pd.Series) -> int:
    """Return the fewest columns that carry a component."""
    weights = (loadings**2).sort_values(ascending=False)
    return int((weights.cumsum() < CARRIED * weights.sum()).sum()) + 1


def _leaders(loadings: pd.Series) -> str:
    carriers, sizes = _carriers(loadings), loadings.abs()
    leaders = loadings[sizes.nlargest(min(carriers, 3)).index]
    names = [f"{quoted(name)} ({'+' if x > 0 else '−'})" for name, x in leaders.items()]
    return f"It is led by {joined(names)}, and carried by {carriers:,} of {len(sizes):,} columns."


def _stable(components: pd.DataFrame) -> str:
    names = joined([f"PC{k}" for k in components.index[components["stable"]]])
    return f"{names or 'none'} can be called stable"


def _verdict(stable: bool, chance: float, event: str = "") -> str:
    verb = "is" if stable else "cannot be called"
    return f"{verb} stable (probability {chance_text(chance)}{event})"


def _axis(result: Diagnosis, k: int) -> str:
    row = result.components.loc[k]
    event = f" of lying within {result.max_angle:.0f}° of its population axis"
    verdict = _verdict(row.stable, row.p_stable, event if k == 1 else "")
    if k > result.selection.n_components:
        verdict = f"is not counted as worth keeping, {'yet' if row.stable else 'and'} {verdict}"
    elif not row.stable:
        verdict = f"is real, but {verdict}"
    said = [f"PC{k} ({percent(row.explained)} of the variance) {verdict}."]
    if row.retained:
        said.append(_leaders(result.loadings[k]))
    units = f"{result.units.noun}s"
    if math.isfinite(row.rows_needed):
        low, high = rows_text(row.rows_needed_low), rows_text(row.rows_needed_high)
        span = f"at least {low}, with no upper bound" if high == "∞" else f"{low} to {high}"
        needed = f"{rows_text(row.rows_needed)} {units} ({span})"
        said.append(f"A new sample needs about {needed} for a 95% chance.")
    elif math.isinf(row.rows_needed) and not row.stable:
        said.append(f"No finite number of {units} is assured to make it stable.")
    return " ".join(said)


def _groups(result: Diagnosis) -> Iterator[str]:
    for group in result.groups.query("last > first").itertuples():
        names = formats.run_name(group.first, group.last)
        space = "their plane" if group.last == group.first + 1 else "the space that they span"
        if math.isnan(group.p_stable):
            yield f"{names} mix: no gap sets any of them apart."
        else:
            verdict = _verdict(group.stable, group.p_stable)
            yield f"{names} mix, {'but' if group.stable else 'and'} {space} {verdict}."


def _rotated(result: Diagnosis, rotated: Rotated) -> Iterator[str]:
    stable = rotated.components["stable"]
    yield (
        f"After {rotated.method} rotation, {stable.sum() or 'none'} of "
        f"{counted(len(stable), 'component')} can be called stable. Each probability is that of a "
        f"congruence of at least {result.min_cosine:g} with the population’s matching component, "
        f"and must reach {rotated.threshold:.0%}."
    )
    for k, row in rotated.components.iterrows():
        verdict, leaders = _verdict(row.stable, row.p_stable), _leaders(rotated.loadings[k])
        yield f"RC{k} ({percent(row.explained)} of the variance) {verdict}. {leaders}"
    if not stable.all() and result.evidence.gaps[k := len(stable)] < CLEAR_GAP:
        yield (
            f"No clear gap parts PC{k} from PC{k + 1}, so the {k} axes that get rotated change "
            "from sample to sample. Another number of components may fare better."
        )


def settings(result: Diagnosis) -> str:
    seed = "" if result.seed is None else f", seed {result.seed}"
    return (
        f"A “stable” axis has a probability of at least {result.threshold:.0%} of lying within "
        f"{result.max_angle:.1f}° (cosine {result.min_cosine:g}) of the population axis. A plane "
        f"or space needs {result.group_threshold:.0%}. The columns that “carry” a component hold "
        f"{CARRIED:.0%} of its squared loadings. {result.resamples:,} {resampling(result)}{seed}."
    )


def summaries(result: Diagnosis) -> Iterator[Section]:
    if (rotated := result.rotated) is not None:
        congruences = rotated.components[["congruence", "congruence_low"]].map("{:.3f}".format)
        congruences.columns = ["Median congruence", "5th percentile"]
        yield Section(
            f"The {rotated.method} components",
            _verdict_table(rotated).join(congruences).rename(index="RC{}".format),
            "Congruence: the cosine between a component’s loadings and those of its match in a "
            "resample that was decomposed and rotated afresh.",
        )
    table, axes = _verdict_table(result), result.components
    table["Eigenvalue (95%)"] = _ranges(axes.filter(like="eigenvalue"), figures)
    table["Kept"] = axes["retained"].map({True: "yes", False: "no"})
    table["Ratio"] = axes["ratio"].map(signed).replace({"inf": "∞", "nan": "–"})
    needed = _ranges(axes.filter(like="rows_needed"), rows_text)
    is_moot = axes["stable"] & (axes["rows_needed"] == math.inf)
    table[f"{result.units.noun.capitalize()}s needed (range)"] = needed.mask(is_moot, "–")
    yield Section(
        "The principal components",
        table.rename(index="PC{}".format),
        "Ratio: the eigenvalue’s standard error over the gap below it; a value under 1 does not "
        "ensure stability. Needed: the sample size that gives a 95% chance of a stable axis; ∞ "
        "means that no finite number is assured.",
    )


def _verdict_table(fit: Diagnosis | Rotated) -> pd.DataFrame:
    chances = fit.components["p_stable"]
    columns = {
        "Stable": chances.combine(fit.components["stable"], verdict_cell),
        "P(stable)": chances.map(formats.chance_cell),
        "Variance": fit.components["explained"].map("{:.1%}".format),
        "Carried by": fit.loadings.apply(_carriers).map(figures),
    }
    return pd.DataFrame(columns)


def details(result: Diagnosis) -> Iterator[Section]:
    if (rotated := result.rotated) is not None:
        oblique = rotated.method == "promax"
        name = "Promax pattern loadings" if oblique else "Varimax loadings"
        yield from _loadings(name, "RC", rotated)
        if oblique:
            between = rotated.component_correlations.map(signed).rename(index="RC{}".format)
            yield Section("Correlations between the rotated components", between.add_prefix("RC"))
    yield from _loadings("Loadings as unit axes", "PC", result)


def _loadings(name: str, prefix: str, fit: Diagnosis | Rotated) -> Iterator[Section]:
    """Set out all the loadings or, for a wide table, each component's leading ones."""
    write, ends = writer(fit.loadings), ["loadings", "loadings_low", "loadings_high"]
    components = {f"{prefix}{k}": formats.component(fit, k) for k in fit.loadings}
    if len(fit.loadings) > MOST_ROWS:
        for label, values in components.items():
            leading = values.loc[formats.heaviest(values["loadings"], LEADING)]
            table = leading["correlations"].map(signed).to_frame("Correlation")
            table["Loading (95%)"] = _ranges(leading[ends], write)
            yield Section(f"The {LEADING} columns that lead {label}", table)
        return
    table = pd.DataFrame({label: _ranges(one[ends], write) for label, one in components.items()})
    yield Section(f"{name}, with 95% intervals", table, across=5)
    if not fit.correlations.round(6).equals(fit.loadings.round(6)):
        heading = f"Correlations of the columns with the {prefix}s"
        yield Section(heading, fit.correlations.map(signed).add_prefix(prefix))


def _ranges(numbers: pd.DataFrame, write: Callable[[float], str]) -> pd.Series:
    """Write each row's value and, on a second line, the two ends of its interval if it has one."""
    value, low, high = (column.map(write) for _, column in numbers.items())
    return (value + "\n(" + low + " to " + high + ")").where(numbers.iloc[:, 1] < math.inf, value)


def methods(result: Diagnosis) -> Iterator[str]:
    """Yield the sentences of a paragraph that a paper could hold."""
    k, rotated = result.n_components, result.rotated
    yield from selection.analysis(result, f"on {result.n:,} observations", result.n, result.intake)
    yield from selection.count(result.selection)
    if k:
        choice = "" if k == result.selection.n_components else ", by our own choice"
        yield f"We kept {counted(k, 'component')} ({selection.share(result.selection, k)}){choice}."
    if rotated is not None:
        yield "They were rotated by varimax with Kaiser normalisation (Kaiser, 1958)."
        if rotated.method == "promax":
            yield "Promax with power 4 followed (Hendrickson and White, 1964)."
    if result.components["p_stable"].isna().all():
        yield "There were too few sampling units to judge stability."
        return
    yield (
        f"Stability was judged from {result.resamples:,} {resampling(result)}. A component was "
        "called stable if the probability that its congruence (cosine) with the population’s "
        f"component is at least {result.min_cosine:g}, calibrated by simulation, reached "
        f"{(rotated or result).threshold:.0%}."
    )
    chances, prefix = (rotated or result).components["p_stable"].head(k), "RC" if rotated else "PC"
    if listed := [f"{chance_text(p)} for {prefix}{j}" for j, p in chances.items()]:
        yield f"That probability was {joined(listed, len(listed))}."


def resampling(result: Diagnosis) -> str:
    """Name what was drawn, in the plural."""
    units = result.units
    if result.table is None:
        return "samples of independent, normal rows, simulated from the matrix"
    if units.kind == "series":
        return f"bootstrap resamples in blocks of {units.block_length:,} consecutive rows"
    if units.kind == "clusters":
        return f"bootstrap resamples of the {units.count:,} clusters by {quoted(units.name)}"
    return f"bootstrap resamples of the {units.noun}s"
