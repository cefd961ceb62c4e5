"""The `arena` command. Commands import heavy things in their bodies, so that `--help` stays quick."""

import importlib
import pkgutil
import sys

from arena.cli import commands
from arena.cli.app import app
from arena.errors import ArenaError


def main() -> None:
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    try:
        app(prog_name="arena")
    except (ArenaError, OSError) as error:
        sys.exit(f"error: {error}")
