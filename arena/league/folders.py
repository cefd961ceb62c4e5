"""The folders that results go in."""

import itertools
from contextlib import suppress
from pathlib import Path

from arena.errors import DataError


def new_folder(runs: Path, kind: str) -> Path:
    """The first free one of kind-1, kind-2 and so on."""
    numbers = itertools.count(1)
    runs.mkdir(parents=True, exist_ok=True)
    while True:
        with suppress(FileExistsError):
            (folder := runs / f"{kind}-{next(numbers)}").mkdir()
            return folder


def check_results_folder(folder: Path, form: str) -> None:
    """Before a long run: make the folder, and refuse one whose results.json is not of this format."""
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError), (folder / "results.json").open("rb") as file:
        if form.encode() not in file.read(100):
            raise DataError(f"{folder} holds a results.json of another kind; choose another folder")
