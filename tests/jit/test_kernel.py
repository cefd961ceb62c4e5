import os
import subprocess
import sys
from pathlib import Path

import pytest

from arena.engine.rules.stats import floor
from arena.jit import cache as kernel_cache
from arena.league.match import play_match

ROOT = Path(__file__).parents[2]
SEEDED_GAMES = """
import arena, random
classic = arena.load_rules(ruleset="classic")
for seed, teams in enumerate([None, "random", None]):
    battle, rng, agent = arena.new_battle(seed, teams, classic), random.Random(seed), arena.make_agent("greedy")
    while battle.result is None and battle.turn < 24:
        view = battle.view(battle.team_to_act)
        print(battle.play(agent.act(view) if rng.random() < 0.6 else rng.choice(view.legal_actions())))
    print(battle.position())
# Without `greedy`, whose exact ties can fall either way: uncompiled, its float32 figures round differently.
battle = arena.new_battle(3)
while battle.result is None:
    print(battle.play(rng.choice(battle.legal_actions())))
"""


def python(*words, **environment):
    done = subprocess.run(
        [sys.executable, *words], cwd=ROOT, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_seeded_games_agree_with_the_compiler_on_and_off():
    compiled = python("-c", SEEDED_GAMES)
    assert "damage" in compiled
    assert python("-W", "ignore", "-c", SEEDED_GAMES, NUMBA_DISABLE_JIT="1") == compiled


def test_the_cache_key_changes_with_any_module_that_a_kernel_imports(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "_PACKAGE", tmp_path)
    (tmp_path / "caller.py").write_text("from arena.middle import step")
    (tmp_path / "middle.py").write_text("from arena.figures import COST")
    keys = set()
    for cost in (1, 2):
        (tmp_path / "figures.py").write_text(f"COST = {cost}")
        kernel_cache._fingerprint.cache_clear()
        keys.add(kernel_cache._fingerprint(tmp_path / "caller.py"))
    assert len(keys) == 2


OWN_KERNEL = """
import sys
import numpy as np
from arena.jit.kernel import entry

@entry
def first(values):
    return values[0]

print(*(first(np.full(1, 2.5, kind)) for kind in sys.argv[1:]), "numba.np.arraymath" in sys.modules)
"""


def test_each_signature_is_kept_apart_and_loads_without_the_compilers_imports(tmp_path):
    (tmp_path / "own.py").write_text(OWN_KERNEL)
    for has_compiled in (True, False):
        printed = python(tmp_path / "own.py", "i8", "f8", NUMBA_CACHE_DIR=str(tmp_path / "cache"))
        assert printed.split() == ["2", "2.5", str(has_compiled)]
    assert len({file.parent for file in tmp_path.rglob("*.nbc")}) == 2


def test_with_no_folder_to_write_in_nothing_is_kept_beside_the_source(tmp_path):
    (tmp_path / "own.py").write_text(OWN_KERNEL)
    assert python(tmp_path / "own.py", "f8", NUMBA_CACHE_DIR=str(tmp_path / "own.py/cache")).startswith("2.5")
    assert list(tmp_path.rglob("*.nb?")) == []


def test_calling_an_inner_kernel_from_python_is_an_error_and_not_a_crash():
    with pytest.raises(TypeError, match="call it from an @entry"):
        floor(1.5)


@pytest.mark.slow
def test_100_000_random_battles_keep_every_invariant_with_bounds_checks_on():
    wipe_outs = python("-m", "tests.engine.soak", "100000", NUMBA_BOUNDSCHECK="1").split()
    assert int(wipe_outs[0]) > 1000


@pytest.mark.slow
def test_the_shipped_yardsticks_are_as_strong_as_the_manual_says():
    against_random = play_match("tree", "random", 1000, seed=101)
    assert against_random.wins >= 970
    assert play_match("tree", "greedy", 1000, seed=102).score >= 0.78
    assert play_match("tree", "tree", 1000, seed=103).draws <= 60
    assert play_match("tree", "random", 1000, seed=104, teams="random").wins >= 970
