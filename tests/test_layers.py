import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

import arena

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"errors", "files", "lines", "numbers", "outputs", "checking", "jit"},
    {"engine"},
    {"abilities"},
    {"content"},
    {"api"},
    {"ai"},
    {"workers"},
    {"league", "env", "client"},
    {"server", "training"},
    {"cli"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}


def sources(part):
    place = ROOT / part if part == "training" else ROOT / "arena" / part
    return sorted(place.rglob("*.py")) or [place.with_suffix(".py")]


def module_name(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(["arena"] * (parts[0] == "training") + [part for part in parts if part != "__init__"])


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_module_belongs_to_a_layer():
    parts = {path.stem for path in (ROOT / "arena").iterdir() if not path.name.startswith(("_", ".", "py."))}
    assert parts == set(HEIGHT)


@pytest.mark.parametrize("part", sorted(HEIGHT))
def test_a_layer_imports_only_from_those_before_it(part):
    used = {
        name.split(".")[1] for path in sources(part) for name in imports(path) if name.startswith("arena.")
    }
    assert {name for name in used & set(HEIGHT) if HEIGHT[name] > HEIGHT[part]} == set()
    assert not {"server", "training"} <= used | {part} or part == "cli"


def test_no_modules_import_each_other_in_a_circle():
    names = {module_name(path): path for part in HEIGHT for path in sources(part)}
    used = {
        name: {one if one in names else one.rpartition(".")[0] for one in imports(path)} & set(names)
        for name, path in names.items()
    }
    assert set(graphlib.TopologicalSorter(used).static_order()) == set(names)


def test_the_engine_reads_no_files_and_knows_no_pydantic():
    used = {name for path in sources("engine") for name in imports(path)}
    assert not [name for name in used if name.startswith(("pydantic", "arena.files", "arena.lines"))]


def test_the_engine_names_no_ability():
    trees = [ast.parse(path.read_text("utf-8")) for path in sources("engine")]
    strings = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    assert strings & set(arena.load_rules().ability_ids) == {"invisible"}  # which is also a status


def test_help_imports_nothing_heavy():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "arena", "--help"], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in shown.stderr.splitlines()}
    assert "match" in shown.stdout and "typer" in imported
    assert not imported & {"numpy", "numba", "pydantic", "torch", "aiohttp", "sqlalchemy"}
