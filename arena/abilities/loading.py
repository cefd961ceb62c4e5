"""Where the shipped data is, and the order that a data file's names are taken in."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from arena.checking import as_id
from arena.files import read_json

DATA = Path(str(files("arena.data")))
PARTS = {
    "abilities": ("abilities", "effects"),
    "roles": ("roles", "races", "genders"),
    "presets": ("presets",),
}


def put_in_order(file: Any, part: str) -> Any:
    """Shipped names first, as shipped, and then the others by name.

    Seeds and networks know things by their place, and an editor that sorts keys must change nothing.
    """
    shipped = read_json(DATA / f"{part}.json")
    for key in PARTS[part]:
        if isinstance(file, dict) and isinstance(file.get(key), dict):
            places = {name: place for place, name in enumerate(shipped[key])}
            ordered = sorted((places.get(as_id(name), len(places)), as_id(name), name) for name in file[key])
            file[key] = {name: file[key][name] for *_, name in ordered}
    return file
