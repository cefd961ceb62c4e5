"""The `arena` command. Commands import heavy things in their bodies, so that `--help` stays quick."""

import gc
import importlib
import io
import pkgutil
import sys

import typer

from arena.cli import commands
from arena.cli.app import app
from arena.cli.exits import clean_exit


def commands_loaded() -> typer.Typer:
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}")
    return app


def main() -> None:
    gc.set_threshold(100_000)  # imports make hundreds of thousands of objects, and none of them is garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may hold letters that the terminal lacks
    with clean_exit():
        commands_loaded()(prog_name="arena")
