"""A bot's file, loaded as `python bot.py` would load it: from its source, and with its own neighbours first.

Python has one table of modules, and two bots may each have a helper.py. So a bot's modules and its part of the import
path are in place only while its code runs, and those of the same names are put aside meanwhile.
"""

import functools
import hashlib
import importlib.machinery
import importlib.util
import inspect
import pkgutil
import re
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from arena.ai.fingerprint import fingerprint

_METHODS = ("act", "explain", "show_tree")
_NEVER_OWN = {"arena", "__main__"}
_lock = threading.RLock()
_running: list["BotFile"] = []
_loaded: dict[Path, "BotFile"] = {}


def load_bot_file(path: Path) -> "BotFile":
    """The last load of this file if nothing that decides its play has changed since, and otherwise a new one."""
    path = path.resolve()
    if path not in _loaded or _loaded[path].is_stale():
        importlib.invalidate_caches()
        _loaded[path] = BotFile(path)
    return _loaded[path]


class _SourceLoader(importlib.machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        # Cached bytecode goes by the second of the last edit, and so can be that of the edit before.
        return self.source_to_code(self.get_data(self.path), self.path)


class BotFile:
    """Inside `with`, imports are the bot's. It is also the finder that tells which modules are its own."""

    def __init__(self, path: Path) -> None:
        self._files, self._fingerprint = [path], fingerprint([path])
        self._roots = [str(path.parent)]
        self._first = _neighbours(path.parent)
        self._own: set[str] = set()
        # Not `__main__`, which would start the file's own training or tests.
        name = "arena_bot_" + hashlib.sha256(bytes(path)).hexdigest()[:12]
        spec = importlib.util.spec_from_file_location(name, path, loader=_SourceLoader(name, str(path)))
        assert spec and spec.loader
        self.module = sys.modules[name] = importlib.util.module_from_spec(spec)
        self._modules = {path.stem: self.module} if path.stem in self._first else {}
        with self:
            spec.loader.exec_module(self.module)
        # It may have imported from folders that only running it could tell.
        self._fingerprint = fingerprint(self._files) | self._fingerprint

    def is_stale(self) -> bool:
        return fingerprint(self._files) != self._fingerprint

    def owns(self, kind: type) -> bool:
        return kind.__module__ == self.module.__name__ or kind.__module__ in self._own

    def adopt(self, kind: type) -> None:
        """Have an agent's class import as the bot whenever it is asked for a decision."""
        for name in _METHODS if self.owns(kind) else ():
            method = inspect.getattr_static(kind, name, None)
            if inspect.isfunction(method) and not hasattr(method, "bot_file"):
                setattr(kind, name, self._inside(method))

    def _inside(self, method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def call(*arguments: Any, **options: Any) -> Any:
            with self:
                return method(*arguments, **options)

        vars(call)["bot_file"] = self
        return call

    def __enter__(self) -> None:
        with _lock:
            _switch(_running[-1] if _running else None, self)
            _running.append(self)

    def __exit__(self, *_: object) -> None:
        with _lock:
            last = _running[-1]
            del _running[len(_running) - 1 - _running[::-1].index(self)]  # threads need not leave in order
            _switch(last, _running[-1] if _running else None)

    def move_in(self) -> None:
        self._aside, self._path = _take(self._first | self._own), list(sys.path)
        sys.modules.update(self._modules)
        sys.path[:0] = self._roots
        sys.meta_path.insert(sys.meta_path.index(importlib.machinery.PathFinder), self)

    def move_out(self) -> None:
        sys.meta_path.remove(self)
        self._modules = {
            name: sys.modules.pop(name) for name in {*self._own, *self._modules} if name in sys.modules
        }
        sys.modules.update(self._aside)
        self._roots, sys.path[:] = self._own_roots(), self._path

    def _own_roots(self) -> list[str]:
        """Its folder, and any that it has added to the import path."""
        return [entry for entry in dict.fromkeys(sys.path) if entry in self._roots or entry not in self._path]

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> Any:
        top, _, inner = name.partition(".")
        if top in _NEVER_OWN or (inner and top not in self._own):
            return None
        if not inner and name in sys.stdlib_module_names and name not in self._first:
            return importlib.machinery.PathFinder.find_spec(name, self._path)
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec is None:
            return None
        place = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)])))
        if inner or place.parent.resolve() in [Path(root).resolve() for root in self._own_roots()]:
            self._own.add(name)
            if spec.origin and spec.origin.endswith(".py"):
                spec.loader = _SourceLoader(name, spec.origin)
                self._note(Path(spec.origin))
            return spec
        return None

    def _note(self, file: Path) -> None:
        if file not in self._files:
            self._files.append(file)
            self._fingerprint = fingerprint([file]) | self._fingerprint


def _switch(old: BotFile | None, new: BotFile | None) -> None:
    if old and old is not new:
        old.move_out()
    if new and old is not new:
        new.move_in()


def _neighbours(folder: Path) -> set[str]:
    """The modules that come before any others of their names. A classmate's bot called random.py is not one."""
    names = {module.name for module in pkgutil.iter_modules([str(folder)])} - _NEVER_OWN
    twins = (folder / f"{name}.py" for name in names & sys.stdlib_module_names)
    return names - {
        file.stem for file in twins if file.is_file() and re.search(rb"def act\(", file.read_bytes())
    }


def _take(names: set[str]) -> dict[str, ModuleType]:
    """Remove these modules from Python's table, with their submodules."""
    held = [name for name in names if name in sys.modules]
    if packages := tuple(f"{name}." for name in held if hasattr(sys.modules[name], "__path__")):
        held += [name for name in sys.modules if name.startswith(packages) and name not in names]
    return {name: sys.modules.pop(name) for name in held}
