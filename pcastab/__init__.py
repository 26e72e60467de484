"""Can I trust my principal components?

Each public name is imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "covariance": "structures",
    "population_axes": "structures",
    "sphericity": "structures",
    "sample": "populations",
    "pca": "eigen",
    "angles": "metrics",
    "cosines": "metrics",
    "global_stability": "metrics",
    "principal_angles": "metrics",
    "ratios": "metrics",
    "semicircle": "laws",
    "MarchenkoPastur": "laws",
    "tracy_widom": "laws",
    "edge_scaling": "laws",
    "simulate": "simulation.run",
    "load_study": "simulation.parquet",
    "bootstrap": "resampling",
    "mardia": "normality",
    "load_swiss_heads": "datasets",
    "select_components": "selection.select",
    "read_table": "tables.read",
    "diagnose": "diagnosis.diagnose",
    "plan_rows": "diagnosis.planning",
    "predict_stability": "diagnosis.theory",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pcastab' has no attribute {name!r}")
    return getattr(import_module(f"pcastab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
