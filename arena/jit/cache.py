"""Keeping the kernels' machine code on disk, until their module or one that it imports changes."""

import ast
import functools
import hashlib
import inspect
import re
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CellType, FunctionType
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache, NullCache

CACHE = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("arena"))
_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from arena\.([\w.]+) import", re.MULTILINE)


@functools.cache
def _fingerprint(path: Path) -> str:
    """Hash a module with all that it imports from Arena, since Numba's cache sees only the one file."""
    source = path.read_bytes()
    digest = hashlib.sha256(source + f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for name in _IMPORT.findall(source):
        imported = _PACKAGE.joinpath(*name.decode().split(".")).with_suffix(".py")
        if imported.exists():
            digest.update(_fingerprint(imported).encode())
    return digest.hexdigest()


def _is_kernel(cell: CellType) -> bool:
    return hasattr(cell.cell_contents, "py_func")


def enclosed(function: Any) -> list[Any]:
    """The functions of the kernels in a function's closure, and in theirs."""
    inner = [cell.cell_contents.py_func for cell in function.__closure__ or () if _is_kernel(cell)]
    return [one for first in inner for one in (first, *enclosed(first))]


def fingerprint_of(function: Any) -> str:
    """Ask when it is defined: by the time that it compiles, a user's file may be edited, or its modules put aside."""
    path = Path(inspect.getfile(function))
    if path.is_relative_to(_PACKAGE):
        return _fingerprint(path)
    digest, files = hashlib.sha256(_fingerprint(Path(__file__)).encode()), {path: function.__module__}
    for file in (waiting := [path]):
        source = file.read_bytes()
        digest.update(source)
        for name in _imported(source, files[file], file.stem == "__init__"):
            near = Path(getattr(sys.modules.get(name), "__file__", None) or "")
            is_own = name.partition(".")[0] == function.__module__.partition(".")[0]
            if near.is_relative_to(_PACKAGE):
                digest.update(_fingerprint(near).encode())
            elif near.suffix == ".py" and near not in files and (is_own or not _is_library(near)):
                files[near] = name
                waiting.append(near)
    return digest.hexdigest()


@functools.lru_cache(maxsize=256)
def _imported(source: bytes, module: str, is_package: bool) -> list[str]:
    """The full name of all that a module's source imports, and of the packages on the way."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            above = module.split(".")[: module.count(".") + 1 + is_package - node.level] if node.level else []
            home = ".".join([*above, *filter(None, [node.module])])
            names += [f"{home}.{alias.name}" for alias in node.names]
    return [name.rsplit(".", up)[0] for name in names for up in range(name.count(".") + 1)]


def _is_library(file: Path) -> bool:
    return any(file.is_relative_to(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib"))


@functools.cache
def is_writable() -> bool:
    """If not, nothing is kept. Numba would fall back on a folder of its own, where code goes stale."""
    try:
        CACHE.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=CACHE).close()
    except OSError:
        return False
    return True


@contextmanager
def cache_folder(function: Any, fingerprint: str, variant: object) -> Iterator[None]:
    """Any cache that Numba opens meanwhile is in the folder for this version and variant of the function."""
    path, users_folder = Path(inspect.getfile(function)), numba.config.CACHE_DIR
    name = hashlib.sha256(f"{fingerprint} {variant}".encode()).hexdigest()[:16]
    numba.config.CACHE_DIR = str(CACHE / f"{path.stem}-{name}")
    try:
        yield
    finally:
        numba.config.CACHE_DIR = users_folder


@functools.cache
def _announce() -> None:
    kept = "It is kept, so this happens once."
    lost = f"{CACHE} is not writable; to keep the result, set NUMBA_CACHE_DIR to a folder that is."
    print("Compiling Arena for this machine.", kept if is_writable() else lost, file=sys.stderr)


class KernelCache(NullCache):
    """Numba's cache, with a folder for each signature and processor.

    In one folder Numba numbers the files, and two processes that compile at once can take the same number.
    """

    def __init__(self, function: Any) -> None:
        self._fingerprint = " ".join(map(fingerprint_of, [function, *enclosed(function)]))
        # Numba would key on the kernels in the closure as they pickle, which is new in each process.
        cells = [CellType(None) if _is_kernel(cell) else cell for cell in function.__closure__ or ()]
        self._function = FunctionType(function.__code__, function.__globals__, closure=tuple(cells) or None)
        self._function.__qualname__ = function.__qualname__

    def _open(self, signature: Any, codegen: Any) -> FunctionCache:
        with cache_folder(self._function, self._fingerprint, (signature, codegen.magic_tuple())):
            return FunctionCache(self._function)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The public method first imports all that a compile could need, which is a quarter of a warm start.
        kept = is_writable() and self._open(signature, context.codegen())._load_overload(signature, context)
        if not kept:
            _announce()
        return kept or None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if is_writable():
            self._open(signature, compiled.codegen).save_overload(signature, compiled)
