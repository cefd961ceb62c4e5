"""The ways to start a battle, with the shipped rules and presets as defaults."""

import os
from typing import Any

from arena.abilities import teams as building
from arena.abilities.loading import default_rules
from arena.abilities.positions import battle_from_json, view_from_json
from arena.abilities.setups import Teams, Walls, make_setup
from arena.engine import batch
from arena.engine.battle import Battle, View
from arena.engine.dice import derive_seed
from arena.engine.playouts import Playouts, run_playouts
from arena.engine.rules import Rules
from arena.engine.setup import deal_one
from arena.engine.state import BATTLE
from arena.engine.threads import thread_count
from arena.errors import DataError
from arena.files import read_json

MAX_BATCH = 1_000_000
_BLANK = bytes(BATTLE.itemsize)


def new_battle(seed: int = 0, teams: Teams = None, rules: Rules | None = None, walls: Walls = None) -> Battle:
    """Start a battle. Equal arguments give equal battles, dice included.

    `teams` is a pair of choices, or one for both sides. A choice is None (a preset picked by the seed),
    "random" (a random build), a preset's id, a team file or a team as JSON. `walls` replaces the random ones.
    """
    rules = rules or default_rules()
    battle = Battle(_BLANK, rules)
    # Separate seeds, so that the walls on show say nothing about the dice.
    seeds = derive_seed(seed, "set-up"), derive_seed(seed, "dice")
    deal_one(battle.state, rules.tables, make_setup(teams, walls, rules), *seeds)
    return battle


def _opened(given: Any, name: str) -> tuple[Any, str]:
    return (read_json(given), str(given)) if isinstance(given, str | os.PathLike) else (given, name)


def load_position(position: Any, seed: int = 0, rules: Rules | None = None) -> Battle:
    """A battle from `Battle.position()` or a file of it, with the dice that `new_battle(seed)` starts with."""
    obj, source = _opened(position, "position")
    return battle_from_json(obj, rules or default_rules(), seed, source)


def load_view(view: Any, rules: Rules | None = None) -> View:
    """A view from `View.to_json()`."""
    return view_from_json(view, rules or default_rules(), "view")


def check_team(team: Any, rules: Rules | None = None) -> dict[str, Any]:
    """A team, or a file of one, in its normal form. Raises DataError if it breaks a building rule."""
    obj, source = _opened(team, "team")
    return building.check_team(obj, rules or default_rules(), source)


def playouts(
    count: int, seed: int = 0, threads: int | None = None, teams: Teams = None, rules: Rules | None = None
) -> Playouts:
    """Play whole battles of uniformly random legal actions. The totals do not depend on `threads`."""
    if count < 0:
        raise DataError(f"count must not be negative, but is {count}")
    rules = rules or default_rules()
    setup = make_setup(teams, None, rules)
    return run_playouts(rules, setup, count, derive_seed(seed, "playouts"), thread_count(threads))


class Batch(batch.Batch):
    __doc__ = batch.Batch.__doc__

    def __init__(
        self,
        count: int,
        seed: int = 0,
        threads: int | None = None,
        teams: Teams = None,
        rules: Rules | None = None,
        walls: Walls = None,
    ) -> None:
        if not 1 <= count <= MAX_BATCH:
            raise DataError(f"a batch holds from 1 to {MAX_BATCH:,} battles, not {count}")
        rules = rules or default_rules()
        setup = make_setup(teams, walls, rules)
        super().__init__(rules, setup, count, derive_seed(seed, "batch"), thread_count(threads))


def warm_up() -> None:
    """Compile or load the kernels that playing a battle needs, so that no player waits for them."""
    battle = load_position(new_battle().position())
    battle.play(battle.view(battle.team_to_act).sample().legal_actions()[0])
