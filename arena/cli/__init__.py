"""The `arena` command. Commands import heavy things in their bodies, so that `--help` stays quick."""

import gc
import importlib
import pkgutil
import sys

from arena.cli import commands
from arena.cli.app import app
from arena.errors import ArenaError

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    # Imports make hundreds of thousands of lasting objects. Searching them for garbage, on the way in and again
    # on the way out, was a third of a short command.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    try:
        app(prog_name="arena")
    except (ArenaError, OSError) as error:
        sys.exit(f"error: {error}")
    finally:
        gc.freeze()
