"""Trained weights on disk: safetensors, with a versioned header that lists the inputs by name."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import safetensors
import safetensors.numpy

from arena.engine.state.records import Array
from arena.errors import DataError
from arena.files import FilePath, read_bytes
from arena.outputs import write_output

VERSION = 1
MAX_BYTES = 200_000_000


def save_weights(
    path: FilePath, kind: str, tensors: dict[str, Array], features: Sequence[str], **notes: Any
) -> None:
    """`notes` say how the weights were made."""
    header = {"version": VERSION, "kind": kind, "features": list(features), "notes": notes}
    write_output(path, safetensors.numpy.save(tensors, {"arena": json.dumps(header)}))


def stamped(path: FilePath) -> tuple[Path, int]:
    """A key under which to cache a file, which changes when the file does."""
    file = Path(path)
    return file, file.stat().st_mtime_ns if file.exists() else 0


def read_weights(path: FilePath, kind: str) -> tuple[dict[str, Array], list[str], Any]:
    """The tensors, the names of the inputs, and the notes."""
    try:
        tensors = safetensors.numpy.load(read_bytes(path, MAX_BYTES))
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()["arena"])
        version, written_kind, names, notes = (
            header[key] for key in ("version", "kind", "features", "notes")
        )
    except (safetensors.SafetensorError, KeyError, TypeError, json.JSONDecodeError):
        raise DataError(f"{path}: not a file of Arena weights") from None
    if version != VERSION:
        raise DataError(f"{path}: this release cannot read weights of version {version}")
    if written_kind != kind:
        raise DataError(f"{path}: holds weights for {written_kind}, not for {kind}")
    return tensors, names, notes


def load_weights(
    path: FilePath, kind: str, features: Sequence[str]
) -> tuple[dict[str, Array], list[int], Any]:
    """The tensors, the place among `features` of each input that the file lists, and its notes."""
    tensors, names, notes = read_weights(path, kind)
    places = {name: place for place, name in enumerate(features)}
    if unknown := [name for name in names if name not in places]:
        raise DataError(f"{path}: unknown feature {unknown[0]!r} ({len(unknown)} unknown in all)")
    return tensors, [places[name] for name in names], notes
