"""The decorators that compile the rules, and the cache that keeps them compiled."""

import functools
import hashlib
import inspect
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event, types
from numba.core.registry import CPUDispatcher

Function = TypeVar("Function", bound=Callable[..., Any])

CACHE = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("arena"))
_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from arena\.([\w.]+) import", re.MULTILINE)


def widened(args: tuple[Any, ...]) -> tuple[Any, ...]:
    """Numba would compile a copy for each constant and each integer width that a kernel is called with."""
    plain = [types.unliteral(arg) for arg in args]
    return tuple(types.int64 if arg in types.signed_domain else arg for arg in plain)


class _Dispatcher(CPUDispatcher):
    def get_call_template(self, args: tuple[Any, ...], kws: Any) -> Any:
        return super().get_call_template(widened(args), kws)


class _Inner(_Dispatcher):
    def __call__(self, *args: Any) -> Any:
        # It has no wrapper for Python, to halve compile time, and Numba would crash on the call.
        raise TypeError(f"{self.__name__} is a @kernel: call it from an @entry")


class _Announcer(event.Listener):
    announced = False

    def on_start(self, compiling: event.Event) -> None:
        if not self.announced and isinstance(compiling.data["dispatcher"], _Dispatcher):
            self.announced = True
            print("Compiling Arena for this machine. It is kept, so this happens once.", file=sys.stderr)

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())


@functools.cache
def _fingerprint(path: Path) -> str:
    """Hash a module with all that it imports from Arena, since Numba's cache sees only the one file."""
    source = path.read_bytes()
    digest = hashlib.sha256(source + f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for name in _IMPORT.findall(source):
        imported = _PACKAGE.joinpath(*name.decode().split(".")).with_suffix(".py")
        if imported.exists():
            digest.update(_fingerprint(imported).encode())
    return digest.hexdigest()[:16]


def keep_compiled(dispatcher: Any, compiler: str = "") -> None:
    """Cache the machine code on disk, until its module or one that it imports changes."""
    path = Path(inspect.getfile(dispatcher.py_func))
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(CACHE / f"{path.stem}-{_fingerprint(path)}{compiler}")
    dispatcher.enable_caching()
    numba.config.CACHE_DIR = users_folder


def _compile(kind: type[_Dispatcher], function: Function, **options: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    # Without the runtime nothing is reference-counted, and an allocation is a compile error.
    shared = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = kind(function, targetoptions=shared | options)
    keep_compiled(dispatcher)
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile a function for other compiled functions to call. Python must go through an `entry`."""
    return _compile(_Inner, function, no_cpython_wrapper=True)


def entry(function: Function) -> Function:
    """Compile a short function that Python calls. It takes length-1 arrays in place of records."""
    return _compile(_Dispatcher, function)


def long_entry(function: Function) -> Function:
    """An `entry` that lets other threads run meanwhile."""
    return _compile(_Dispatcher, function, nogil=True)


def bind(function: Function, *example: Any) -> Function:
    """An entry's machine code for arguments like these. It skips the type lookup, and so checks none."""
    if not isinstance(function, _Dispatcher):
        return function
    return function.compile(tuple(numba.typeof(argument) for argument in example))
