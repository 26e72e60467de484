"""The book's parameters: reading them from notebooks, and checking what a user gives."""

import ast
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from pcastab import checks
from pcastab.eigen import MATRICES
from pcastab.paths import cache_folder
from pcastab.resampling import FEWEST_RESAMPLES, MAX_RESAMPLES
from pcastab.simulation.design import DEFAULTS, Design


def assignments(source: str) -> dict[str, Any]:
    """Return the names and values of a cell that holds only literal assignments."""
    return {
        ast.unparse(line.targets[0]): ast.literal_eval(line.value)
        for line in ast.parse(source).body
        if isinstance(line, ast.Assign)
    }


def declared(notebook: Path) -> dict[str, Any]:
    """Return the defaults in a notebook's `parameters` cell."""
    for cell in json.loads(notebook.read_bytes())["cells"]:
        if "parameters" in cell["metadata"].get("tags", []):
            return assignments("".join(cell["source"]))
    raise ValueError(f"{notebook.name} has no cell tagged `parameters`.")


def read_file(path: Path) -> dict[str, Any]:
    """Read a YAML file of parameters."""
    given = _load(path.read_bytes(), path.name) or {}
    if not isinstance(given, dict):
        raise ValueError(f"{path.name} must hold lines of the form `name: value`.")
    return given


def checked(given: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse unknown names, and turn text into the kind of value that each default has.

    The arguments of `simulate` are only converted here; `Design.checked` knows their ranges.
    """
    values = {}
    for name, value in given.items():
        if name not in defaults:
            hint = checks.suggestion(name, defaults) or f" Known: {', '.join(sorted(defaults))}."
            raise ValueError(f"There is no parameter {name!r}.{hint}")
        default = defaults[name]
        if isinstance(value, str) and not isinstance(default, str | None):
            is_list = isinstance(default, list) and not value.lstrip().startswith(("[", "{"))
            value = _number(_load(f"[{value}]" if is_list else value, f"`{name}`"))
        values[name] = value if name in DEFAULTS else _like(name, value, default)
    return values


def study_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return all the arguments of `simulate`: those among `values`, checked, and the cache."""
    design = Design.checked(checked({k: values[k] for k in DEFAULTS if k in values}, DEFAULTS))
    return design.settings() | {"cache": cache_folder()}


def _load(text: str | bytes, source: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(f"Could not read {source}: {' '.join(str(error).split())}") from None


def _number(value: Any) -> Any:
    """Convert numbers such as 1e5, which YAML leaves as text."""
    if isinstance(value, list):
        return [_number(item) for item in value]
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _like(name: str, value: Any, default: Any) -> Any:
    """Check a chapter's own parameter, by its name or else by the kind of its default."""
    if name == "resamples":
        return checks.whole(name, value, FEWEST_RESAMPLES, MAX_RESAMPLES)
    if name.endswith("_matrix"):
        return checks.one_of(name, value, MATRICES)
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise ValueError(f"`{name}` must be true or false; got {value!r}.")
    elif isinstance(default, int):
        return checks.whole(name, value, min(default, 2))
    elif isinstance(default, float):
        return checks.number(name, value)
    elif isinstance(default, list) and default:
        items = value if isinstance(value, list) else [value]
        return [_like(name, item, default[0]) for item in items]
    return value
