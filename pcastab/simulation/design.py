"""What a study consists of: its cells, and the population, matrix and estimator of each."""

from collections import namedtuple
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import product
from math import prod
from typing import Any, NamedTuple, Self

import numpy as np

from pcastab._support import checks
from pcastab.eigen import Array, Seed, to_correlation
from pcastab.populations import Mixing, Population, sample
from pcastab.simulation import choices, settings
from pcastab.simulation.choices import BUILT_IN, Call, Function
from pcastab.simulation.settings import DEFAULTS, SHAPES, as_list, gigabytes, levels
from pcastab.structures import PopulationAxes, as_covariance, covariance, population_axes

# What is kept of each replicate, as float32. Later components add an angle and a ratio each.
MEASURES = ("angle1", "angle2", "plane_angle", "ratio1", "ratio2", "g2", "gp")
TRIAL_SAMPLES = 20
MAX_VARIABLES = 1_000


class Cell(NamedTuple):
    """The levels of one condition. In a study with more factors, a cell has more fields."""

    population: str
    structure: str
    p: int
    rho: float
    n: int


FACTORS = Cell._fields


class Target(NamedTuple):
    """All that the engine needs of a cell, besides its random numbers."""

    cov: Array
    mixing: Mixing | None  # how a built-in population's sources get that covariance
    estimator: str | Call
    truth: PopulationAxes


def measure_names(components: int) -> tuple[str, ...]:
    later = [f"{name}{k}" for k in range(3, components + 1) for name in ("angle", "ratio")]
    return (*MEASURES, *later)


class Design:
    """A study's `design`: the checked arguments of `simulate`, by name, and its `cells`."""

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        given = DEFAULTS | dict(arguments)
        self.factors = settings.own_factors(given)
        shapes = {
            name: checks.number(name, (DEFAULTS if name in self.factors else given)[name], least)
            for name, least in SHAPES.items()
        }
        self.skewness, self.excess_kurtosis, self.df = shapes.values()
        # A shape that was left alone must not override a function's own default.
        offered = [*self.factors, *(name for name in shapes if shapes[name] != DEFAULTS[name])]
        # What each name in `population`, `structure` and `matrix` stands for.
        self.meanings = {role: choices.checked(role, given[role], offered) for role in BUILT_IN}
        uses = [self._taken(role, name) for role, named in self.meanings.items() for name in named]
        if unused := [name for name in self.factors if not any(name in names for names in uses)]:
            raise ValueError(f"No population, structure or matrix takes the factor {unused[0]!r}.")
        self.population = tuple(self.meanings["population"])
        self.structure = tuple(self.meanings["structure"])
        fixed = [one for one in self.meanings["structure"].values() if isinstance(one, np.ndarray)]
        if len(fixed) == len(self.structure):  # then the `p` and `rho` given play no part
            given |= {"p": map(len, fixed), "rho": map(_mean_correlation, fixed)}
        self.p = levels("p", given["p"], checks.whole, 2, MAX_VARIABLES)
        self.rho = levels("rho", given["rho"], settings.plain_rho)
        self.n = levels("n", given["n"], checks.whole, 3)
        self.replicates = checks.whole("replicates", given["replicates"], 2)
        self.components = checks.whole("components", given["components"], 1, MAX_VARIABLES)
        self.min_cosine = checks.number("min_cosine", given["min_cosine"], 0, 1)
        self.seed = checks.whole("seed", given["seed"], 0)

        # Unless it is one built-in name, `matrix` is a factor too, and a tuple of names.
        one_matrix = isinstance(given["matrix"], str) and given["matrix"] in BUILT_IN["matrix"]
        self.matrix: Any = given["matrix"] if one_matrix else tuple(self.meanings["matrix"])
        self.further_factors = ({} if one_matrix else {"matrix": self.matrix}) | self.factors
        fields = [*FACTORS, *self.further_factors]
        self.cell_type: Any = namedtuple("Cell", fields) if self.further_factors else Cell
        self.measures = measure_names(self.components)
        self.replicate_bytes = 4 * len(self.measures)
        self._constants: Any = shapes | {"matrix": self.matrix}  # where these are not factors
        self._truths: dict[Any, PopulationAxes] = {}
        self._mixings: dict[Any, Mixing] = {}
        self._require_within_limits()

    @classmethod
    def checked(cls, arguments: Mapping[str, Any]) -> Self:
        """Fill in the defaults, and refuse what cannot be simulated."""
        return cls(arguments)

    def settings(self) -> dict[str, Any]:
        """Return the arguments of `simulate` that give this design: plain values and functions."""
        return self._plain(lambda function: function.reference or function.code or function)

    def record(self) -> dict[str, Any]:
        """Return the settings with no code: of each function, what it took and what it gave."""
        for cell in self.cells if self.functions else ():
            self.truth(cell)
        kept = ("first", "by_name", "known")
        return self._plain(lambda function: {name: getattr(function, name) for name in kept})

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        arguments = dict(record)
        for role in BUILT_IN:
            if isinstance(named := record[role], dict):
                functions = {k: Function(**one) for k, one in named.items() if type(one) is dict}
                arguments[role] = named | functions
        return cls.checked(arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return Design.from_record, (self.record(),)

    def is_built_in(self, role: str, name: str) -> bool:
        """Say whether a level of `population`, `structure` or `matrix` is ours of that name."""
        choice = self.meanings[role].get(name)
        return isinstance(choice, str) and choice == name

    @property
    def functions(self) -> list[Function]:
        every = (one for named in self.meanings.values() for one in named.values())
        return [one for one in every if isinstance(one, Function)]

    @cached_property
    def cells(self) -> list[Cell]:
        cells = []
        for population, structure, *rest in product(*self._grid()):
            cell = self.cell_type(population, *structure, *rest)
            # A structure that takes no p or no ρ brings its size, or its mean correlation.
            if cell.p is None:
                cell = cell._replace(p=len(self.cov(cell)))
            if cell.rho is None:
                cell = cell._replace(rho=_mean_correlation(self.cov(cell)))
            cells.append(cell)
        return cells

    def takes(self, cell: Cell, factor: str) -> bool:
        """Say whether a factor's level is put to use in a cell."""
        if factor in ("p", "rho"):
            return factor in self._taken("structure", cell.structure)
        if factor not in self.factors:
            return True
        held = self._constants | cell._asdict()
        return any(factor in self._taken(role, held[role]) for role in BUILT_IN)

    def twin(self, cell: Cell) -> Cell:
        """Return the first of the cells that differ from this one only in unused factors."""
        unused = [name for name in self.factors if not self.takes(cell, name)]
        return cell._replace(**{name: self.factors[name][0] for name in unused})

    def covariance(self, structure: str, p: int, rho: float, **others: Any) -> Array:
        """Return a structure's matrix, at these levels of the factors that it takes."""
        choice = self.meanings["structure"][structure]
        if not isinstance(choice, Function):
            return covariance(choice, p, rho) if isinstance(choice, str) else choice
        held = self._constants | others | {"p": p, "rho": rho}
        used = {name: held[name] for name in self._taken("structure", structure)}
        if str(used) not in choice.known:
            call = choice.at(used, self._constants, f"The structure {structure!r}")
            cov = call(p, rho, shape=(p, p) if "p" in used else None)
            try:
                choice.known[str(used)] = as_covariance(cov).tolist()
            except ValueError as error:
                raise ValueError(f"{call.subject} gave no covariance matrix. {error}") from None
        return np.array(choice.known[str(used)])

    def cov(self, cell: Cell) -> Array:
        """Return a cell's population covariance."""
        return self.covariance(**cell._asdict())

    def family(self, population: str, **others: Any) -> Population | Call:
        """Return what draws a population's rows, at these levels of the factors that it takes."""
        choice = self.meanings["population"][population]
        if isinstance(choice, Function):
            return choice.at(others, self._constants, f"The population {population!r}")
        return Population.named(str(choice), **self._shapes(others))

    def sample(self, population: str, cov: Array, n: int, rng: Seed, **others: Any) -> Array:
        """Draw n rows from any population of the study."""
        others |= {"p": len(cov), "n": n}
        family = self.family(population, **others)
        if isinstance(family, Call):
            return family(np.random.default_rng(rng), cov.copy(), n, shape=(n, len(cov))) * 1.0
        return sample(family.name, cov, n, rng=rng, **self._shapes(others))

    def estimator(self, cell: Cell) -> str | Call:
        name = getattr(cell, "matrix", self.matrix)
        choice = self.meanings["matrix"][name]
        if isinstance(choice, Function):
            return choice.at(cell._asdict(), self._constants, f"The estimator {name!r}")
        return str(choice)

    def estimand(self, cell: Cell) -> str:
        """Say which matrix a cell estimates: "correlation" if the diagonal holds ones."""
        estimator = self.estimator(cell)
        if isinstance(estimator, str):
            return estimator
        known, key = estimator.function.known, str(estimator.by_name)
        if key not in known:
            diagonals = (estimate.diagonal() for estimate in self._trials(cell, estimator))
            with np.errstate(invalid="ignore", divide="ignore"):
                diagonal = next((one for one in diagonals if np.isfinite(one).all()), 0)
            known[key] = "correlation" if np.allclose(diagonal, 1) else "covariance"
        return known[key]

    def truth(self, cell: Cell) -> PopulationAxes:
        """Return the eigenpairs of the matrix that a cell estimates."""
        key = (self.structure_key(cell), self.estimand(cell))
        if key not in self._truths:
            self._truths[key] = population_axes(self.cov(cell), self.estimand(cell))
        return self._truths[key]

    def target(self, cell: Cell) -> Target:
        """Gather what the engine needs, or refuse a cell that cannot be drawn."""
        family, cov, mixing = self.family(**cell._asdict()), self.cov(cell), None
        if isinstance(family, Population):
            key = (self.structure_key(cell), family)
            try:
                mixing = self._mixings[key] = self._mixings.get(key) or family.mixing(cov)
            except ValueError as error:
                where = f"{cell.structure!r} with p = {cell.p} and rho = {cell.rho:g}"
                raise ValueError(f"For {where}: {error}") from None
        return Target(cov, mixing, self.estimator(cell), self.truth(cell))

    def structure_key(self, cell: Cell) -> tuple[Any, ...]:
        """Return a value that is equal for the cells with one population matrix."""
        taken = self._taken("structure", cell.structure)
        return cell.structure, *(getattr(cell, name, None) for name in taken)

    def _trials(self, cell: Cell, estimator: Call) -> Iterator[Array]:
        """Yield estimates from a few of a cell's samples, and lastly from a normal one."""
        cov = self.cov(cell)
        for seed in range(TRIAL_SAMPLES):
            yield estimator(self.sample(cov=cov, rng=seed, **cell._asdict()), shape=cov.shape)
        yield estimator(sample("normal", cov, cell.n, rng=0), shape=cov.shape)

    def _shapes(self, levels: Mapping[str, Any]) -> dict[str, Any]:
        return {name: levels.get(name, self._constants[name]) for name in SHAPES}

    def _taken(self, role: str, name: str) -> Collection[str]:
        return choices.taken(role, self.meanings[role][name])

    def _grid(self) -> list[Collection[Any]]:
        """List the sets of levels to cross. A structure has None for a p or ρ that it brings."""
        structures: list[tuple[Any, ...]] = []
        for name in self.structure:
            taken = self._taken("structure", name)
            sizes = self.p if "p" in taken else [None]
            strengths = self.rho if "rho" in taken else [None]
            structures += product([name], sizes, strengths)
        return [self.population, structures, self.n, *self.further_factors.values()]

    def _require_within_limits(self) -> None:
        count = prod(map(len, self._grid()))
        size = count * self.replicates * self.replicate_bytes

        def require(what: str, amount: int, limit: int) -> None:
            if amount > limit:
                excess = f"This study has {amount:,} {what}; the limit is {limit:,}."
                raise ValueError(f"{excess} Its results would take {gigabytes(size)}.")

        require("cells", count, 100_000)  # before any cell is made
        sizes = [cell.p for cell in self.cells]
        require("variables", max(sizes), MAX_VARIABLES)
        require("replicates a cell", self.replicates, 5_000_000)
        require("replicates in all", count * self.replicates, 2_000_000_000)
        require("values in one sample (n × p)", max(self.n) * max(sizes), 20_000_000)
        require("values in its matrices", sum(p**2 for p in sizes) // len(self.n), 30_000_000)
        if self.components > (most := min(max(sizes), max(self.n) - 1)):
            raise ValueError(
                f"This study has {self.components} components; the limit is {most}. "
                "A sample has at most p, and at most n − 1."
            )

    def _plain(self, described: Any) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in DEFAULTS}
        plain |= {name: list(value) for name, value in plain.items() if isinstance(value, tuple)}
        plain["factors"] = {name: as_list(values) for name, values in self.factors.items()}
        for role, named in self.meanings.items():
            items = {
                name: described(one) if isinstance(one, Function) else np.asarray(one).tolist()
                for name, one in named.items()
            }
            if list(items) != list(items.values()):
                plain[role] = items
        return plain


def _mean_correlation(cov: Array) -> float:
    return round(float(to_correlation(cov)[np.triu_indices(len(cov), 1)].mean()), 12) + 0.0
