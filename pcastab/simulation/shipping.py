"""A user's function with all that it leans on: helpers, constants and the values it closes over.

`digest` names that whole, for the cache. A `Parcel` carries it to a worker, which then runs the
very code that was named, whatever the files on its disk now say.
"""

import dis
import functools
import hashlib
import io
import os
import pickle
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from pcastab._support.files import PACKAGE

LIBRARY_FOLDERS = [str(PACKAGE), sysconfig.get_path("stdlib"), site.getusersitepackages()]
LIBRARY_FOLDERS += site.getsitepackages()
MEMOISED = type(functools.cache(len))
# Attributes that Python adds to a class or a module, and that say nothing of what it does.
BOOKKEEPING = {"__builtins__", "__dict__", "__loader__", "__slotnames__", "__spec__", "_abc_impl"}
BOOKKEEPING |= {"__firstlineno__", "__path__", "__warningregistry__"}


def digest(function: Any) -> str:
    """Return a name that changes with the code and values behind a function, but not its layout."""
    return hashlib.sha256(_Describer(function).text.getvalue()).hexdigest()


class Parcel:
    """Pickles as the function that it holds, with the user's own modules in full."""

    def __init__(self, function: Any) -> None:
        self.function = function

    def __reduce__(self) -> tuple[Any, ...]:
        modules = _Describer(self.function).own_modules
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Packer(parcel := io.BytesIO()).dump(self.function)
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
        return pickle.loads, (parcel.getvalue(),)


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, MEMOISED):  # it would go by name, which a worker does not know
            return functools.cache, (value.__wrapped__,)
        return super().reducer_override(value)


class _Describer(_Packer):
    """Pickles a value so that every process gets the same `text`, which is never unpickled."""

    def __init__(self, value: Any) -> None:
        self.text = io.BytesIO()
        self.own_modules: set[ModuleType] = set()
        self._seen: dict[Any, int] = {}
        super().__init__(self.text, protocol=4)
        self.fast = True  # so that equal values look alike, whether or not they are one object
        try:
            self.dump(value)
        except (pickle.PicklingError, TypeError, ValueError) as error:
            raise ValueError(
                f"{getattr(value, '__name__', value)} uses a value that cannot be pickled "
                f"({error}). Make that value inside the function, or pass n_jobs=1 and no cache."
            ) from None

    def persistent_id(self, value: Any) -> Any:
        """Return what stands for a value, or None to pickle it as usual."""
        if value is np.random.mtrand._rand:  # SciPy's distributions hold it; each process seeds it
            return "NumPy's global generator"
        if isinstance(value, set | frozenset):
            return sorted(map(digest, value))
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if not isinstance(value, FunctionType | type | ModuleType):
            return None
        if value in self._seen:
            return str(self._seen[value])
        self._seen[value] = len(self._seen)
        name = getattr(value, "__qualname__", value.__name__)
        home = _home(value)
        if home and _is_library(home) and "<locals>" not in name:
            file = getattr(home, "__file__", None)
            return home.__name__, name, file and os.path.getmtime(file)  # changed by an upgrade
        if home and home is sys.modules.get(home.__name__) and not _is_library(home):
            self.own_modules.add(home)
        if isinstance(value, FunctionType):
            closure = [cell.cell_contents for cell in value.__closure__ or ()]
            defaults = value.__defaults__, value.__kwdefaults__
            read = list(_globals_read(value, value.__code__))
            return value.__code__, defaults, closure, vars(value), read
        contents = {key: item for key, item in vars(value).items() if key not in BOOKKEEPING}
        return getattr(value, "__bases__", ()), contents


def _home(value: FunctionType | type | ModuleType) -> ModuleType | None:
    """Return the module that a value belongs to, if it has been imported."""
    if isinstance(value, ModuleType):
        return value
    if isinstance(value, FunctionType):
        # With functools.wraps, a user's function may bear the name of a library's.
        written_in = sys.modules.get(value.__globals__.get("__name__", ""))
        if not (written_in and _is_library(written_in)):
            return written_in
    return sys.modules.get(value.__module__)


def _is_library(module: ModuleType) -> bool:
    if module.__name__ == "__main__":
        return False
    if file := getattr(module, "__file__", None):
        return any(Path(file).is_relative_to(folder) for folder in LIBRARY_FOLDERS)
    return module.__name__.partition(".")[0] in sys.stdlib_module_names


def _globals_read(function: FunctionType, code: CodeType) -> Iterator[Any]:
    """Yield the global values that a function's code reads, and the modules that it imports."""
    constants = []
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield function.__globals__.get(step.argval)
        elif step.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
            constants.append(step.argval)
        elif step.opname == "IMPORT_NAME":
            dots, names = constants[-2:]  # as in "from ..package import names"
            with suppress(ImportError):
                yield __import__(step.argval, function.__globals__, None, names, dots)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _globals_read(function, inner)
