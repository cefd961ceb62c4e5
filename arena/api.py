"""The ways to start a battle, with the shipped rules and presets as defaults."""

import os
from typing import Any

from arena.content import teams as building
from arena.content.positions import battle_from_json, view_from_json
from arena.content.rules import default_rules
from arena.content.setups import Teams, Walls, make_setup, resuming
from arena.engine import batch
from arena.engine.battle import Battle, View
from arena.engine.playouts import Playouts, run_playouts
from arena.engine.rules.dice import derive_seed
from arena.engine.rules.setup import deal_one
from arena.engine.state.records import BATTLE, Array
from arena.engine.state.rule_set import Rules
from arena.errors import DataError
from arena.files import read_json
from arena.jit.threads import thread_count
from arena.numbers import takes_plain

MAX_BATCH = 1_000_000
_BLANK = bytes(BATTLE.itemsize)


@takes_plain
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


@takes_plain
def load_position(position: Any, seed: int = 0, rules: Rules | None = None) -> Battle:
    """A battle from `Battle.position()` or a file of it, with the dice that `new_battle(seed)` starts with."""
    obj, source = _opened(position, "position")
    return battle_from_json(obj, rules or default_rules(), seed, source)


@takes_plain
def load_view(view: Any, rules: Rules | None = None) -> View:
    """A view from `View.to_json()`."""
    return view_from_json(view, rules or default_rules(), "view")


@takes_plain
def check_team(team: Any, rules: Rules | None = None) -> dict[str, Any]:
    """A team, or a file of one, in its normal form. Raises DataError if it breaks a building rule."""
    obj, source = _opened(team, "team")
    return building.check_team(obj, rules or default_rules(), source)


def _setups(teams: Teams, walls: Walls, positions: Any, rules: Rules | None) -> tuple[Rules, Array]:
    if positions is None:
        rules = rules or default_rules()
        return rules, make_setup(teams, walls, rules)
    if teams is not None or walls is not None:
        raise DataError("positions have their own teams and walls, so give neither with them")
    given = list(positions) if isinstance(positions, list | tuple) else [positions]
    if any(isinstance(one, View) for one in given):
        raise DataError("positions: a view is not a whole position; view.sample(seed) makes one")
    rules = rules or next((one.rules for one in given if isinstance(one, Battle)), default_rules())
    battles = [one if isinstance(one, Battle) else load_position(one, 0, rules) for one in given]
    return rules, resuming(battles, rules)


def _is_gpu(device: Any) -> bool:
    if str(device) not in ("cpu", "cuda"):
        raise DataError(f'device must be "cpu" or "cuda", not {device!r}; CUDA_VISIBLE_DEVICES picks the GPU')
    return str(device) == "cuda"


@takes_plain
def playouts(
    count: int,
    seed: int = 0,
    threads: int | None = None,
    teams: Teams = None,
    rules: Rules | None = None,
    *,
    positions: Any = None,
    device: Any = "cpu",
) -> Playouts:
    """Play whole battles of uniformly random legal actions. The totals depend on neither `threads` nor `device`.

    With `positions`, a battle or a list of them, each in turn is played on from, with fresh dice.
    """
    if count < 0:
        raise DataError(f"count must not be negative, but is {count}")
    plan = *_setups(teams, None, positions, rules), count, derive_seed(seed, "playouts")
    if _is_gpu(device):
        from arena.engine.cuda.playouts import run_gpu_playouts

        return run_gpu_playouts(*plan)
    return run_playouts(*plan, thread_count(threads))


@takes_plain
def plan_batch(
    count: int,
    seed: int = 0,
    threads: int | None = None,
    teams: Teams = None,
    rules: Rules | None = None,
    walls: Walls = None,
    positions: Any = None,
) -> tuple[Rules, Array, int, int, int]:
    if not 1 <= count <= MAX_BATCH:
        raise DataError(f"a batch holds from 1 to {MAX_BATCH:,} battles, not {count}")
    return *_setups(teams, walls, positions, rules), count, derive_seed(seed, "batch"), thread_count(threads)


class Batch(batch.Batch):
    __doc__ = f"""{batch.Batch.__doc__}
    With `positions`, a battle or a list of them, battle i starts and restarts from the i-th, going round the list.
    With `device="cuda"` you get a `GpuBatch`, which plays the same battles and holds PyTorch tensors.
    """

    def __new__(cls, *arguments: Any, device: Any = "cpu", **options: Any) -> Any:
        if not _is_gpu(device):
            return super().__new__(cls)
        if cls is not Batch:
            raise DataError(f"{cls.__name__} extends Batch, and so runs only on the CPU")
        from arena.engine.cuda.batch import GpuBatch

        return GpuBatch(*plan_batch(*arguments, **options)[:-1])

    def __init__(
        self,
        count: int,
        seed: int = 0,
        threads: int | None = None,
        teams: Teams = None,
        rules: Rules | None = None,
        walls: Walls = None,
        *,
        positions: Any = None,
        device: Any = "cpu",
    ) -> None:
        super().__init__(*plan_batch(count, seed, threads, teams, rules, walls, positions))


def warm_up() -> None:
    """Compile or load the kernels that playing a battle needs, so that no player waits for them."""
    battle = load_position(new_battle().position())
    battle.play(battle.view(battle.team_to_act).sample().legal_actions()[0])
