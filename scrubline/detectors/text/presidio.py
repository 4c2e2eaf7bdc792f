"""Presidio's validators, without the rest of Presidio.

Its package imports spaCy, and PyTorch where that is installed, which takes from two to twelve seconds. The recognisers
need neither, so their files are run here as private modules. `sys.modules` is left alone, so a program can still import
Presidio as usual.
"""

import builtins
import re
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

_PACKAGE = "presidio_analyzer"


class _Exports:
    """Stands for the package, which keeps each class in a module of the same name."""

    def __getattr__(self, name: str) -> Any:
        return getattr(_module(re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()), name)


def _import(name: str, *args: Any, **kwargs: Any) -> Any:
    package, _, inside = name.partition(".")
    if package != _PACKAGE:
        return builtins.__import__(name, *args, **kwargs)
    return _module(inside.rpartition(".")[2]) if inside else _Exports()


@cache
def _files() -> dict[str, Path]:
    spec = find_spec(_PACKAGE)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(_PACKAGE)
    folder = Path(spec.origin).parent
    return {path.stem: path for path in (*folder.glob("*.py"), *folder.glob("predefined_recognizers/**/*.py"))}


@cache
def _module(stem: str) -> ModuleType:
    spec = spec_from_file_location(f"{__name__}.{stem}", _files()[stem])
    assert spec is not None and spec.loader is not None
    module = module_from_spec(spec)
    vars(module)["__builtins__"] = {**vars(builtins), "__import__": _import}
    spec.loader.exec_module(module)
    return module


@cache
def recognizer(name: str) -> Any:
    """By the name of its file, such as `in_aadhaar` for `in_aadhaar_recognizer.py`."""
    module = _module(name if name in _files() else f"{name}_recognizer")
    classes = (item for item in vars(module).values() if isinstance(item, type))
    return next(item for item in classes if item.__module__ == module.__name__)()


def verdict(name: str, value: str) -> bool | None:
    """True if the recogniser's checksum holds, False if it rules the value out, None if it cannot tell."""
    judge = recognizer(name)
    try:
        return False if judge.invalidate_result(value) else judge.validate_result(value)
    except (ValueError, IndexError):  # a shape that its own pattern would not have let through
        return False
