"""The features as Python calls. Each runs in a fresh process: once on the usual size to load its code, then timed."""

import functools
import multiprocessing
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import arena
from benchmarks.interfaces.inputs import FEATURES, OUTSIDE_BOT, Inputs
from benchmarks.interfaces.stopwatch import Reading, timed


def play(given: Inputs, size: int) -> None:
    from arena.league.match import play_battle

    for number in range(size):
        agents = [arena.make_agent(name, number) for name in ("greedy", "random")]
        list(play_battle(arena.new_battle(given.seed + number), agents))


def abilities(given: Inputs, _: int) -> None:
    rules = arena.load_rules(given.mod)
    for name in rules.ability_ids:
        arena.describe_ability(rules, name, 3)


def teams(given: Inputs, _: int) -> None:
    for file in given.teams:
        arena.check_team(file)


def maps(given: Inputs, size: int) -> None:
    from arena.engine.terrain.maps import make_map
    from arena.engine.terrain.survey import Survey

    for number in range(size):
        Survey.of(make_map("caves", given.seed + number)).to_json()


def replay(given: Inputs, _: int) -> None:
    from arena.league.replay import Replay

    for _action, events, _battle in Replay.load(given.replay).steps():
        str(events)


def review(given: Inputs, _: int) -> None:
    from arena.league.replay import Replay
    from arena.league.review import review

    review(Replay.load(given.replay), 0)


def explain(given: Inputs, _: int) -> None:
    from arena.league.replay import Replay

    loaded = Replay.load(given.replay)
    battle = loaded.battle(len(loaded.actions) - 1)
    arena.make_agent("tree").explain(battle.view(battle.team_to_act))


def match(given: Inputs, size: int) -> None:
    from arena.league.match import play_match

    play_match("tree", "greedy", size, given.seed, "random", map="caves")


def tournament(given: Inputs, size: int) -> None:
    from arena.league.conditions import Variation
    from arena.league.contest.plan import Plan
    from arena.league.contest.tournament import play_contest
    from arena.league.players import Limits, enter

    players = enter([OUTSIDE_BOT, "random", "greedy", "tree"], Limits())
    play_contest(Plan(players, Variation(teams="random").each([]), size), given.fresh(), given.seed).table()


def balance(given: Inputs, size: int) -> None:
    from arena.league.balance.battles import Study
    from arena.league.balance.summary import summarise

    summarise(Study(arena.load_rules(), "tree", size // 2, size // 2, given.seed).play())


def batch(given: Inputs, size: int) -> None:
    battles, rng = arena.Batch(size, given.seed, teams="random"), np.random.default_rng(given.seed)
    for _ in range(300):
        assert len(battles.observations) == size
        battles.step((battles.masks * rng.integers(1, 128, battles.masks.shape[1], np.int8)).argmax(axis=1))


def env(given: Inputs, size: int) -> None:
    from arena.env import gym_env

    game, rng = gym_env("random", teams="random"), np.random.default_rng(given.seed)
    game.reset(seed=given.seed)
    for draw in rng.random(size):
        legal = game.action_masks().nonzero()[0]
        if game.step(legal[int(draw * len(legal))])[2]:
            game.reset()


def generate(given: Inputs, size: int) -> None:
    from arena.training import generate_samples

    generate_samples(given.fresh("samples.parquet"), size, seed=given.seed, teams="random")


def convert(given: Inputs, _: int) -> None:
    from arena.training.conversion import convert

    convert([given.samples], given.fresh("samples.jsonl.gz"))


def count(given: Inputs, _: int) -> None:
    from arena.training import read_samples

    sum(1 for _ in read_samples(given.samples))


def mlp(given: Inputs, _: int) -> None:
    from arena.training import dataset, mlp

    mlp.train(dataset.load_dataset([given.samples]), mlp.Settings(epochs=5, patience=5))


def network(given: Inputs, _: int) -> None:
    from arena.training import Settings, Yardstick, train_network

    settings = Settings(epochs=5, patience=5)
    train_network(
        given.samples, given.fresh("own.safetensors"), given.network, settings, yardstick=Yardstick(0)
    )


def mistakes(given: Inputs, size: int) -> None:
    from arena.league.match import pairing_of
    from arena.league.mistakes import audit, page

    pairing = pairing_of("mlp", "greedy", given.seed, "random", arena.load_rules(), "classic", False)
    page.save_audit(audit.audit(pairing, size, 40), given.fresh())


def cart(given: Inputs, _: int) -> None:
    from arena.training import cart, dataset

    cart.train(dataset.load_dataset([given.samples]), given.fresh("cart.safetensors"))


def harvest(given: Inputs, _: int) -> None:
    from arena.training.generation import from_replays

    from_replays([given.replays], given.fresh("samples.parquet"))


# Each call, with the inputs that it needs made beforehand.
CALLS: dict[str, tuple[Callable[[Inputs, int], None], str]] = {
    call.__name__: (call, needs)
    for needs, calls in {
        "folder": (play, maps, match, tournament, balance, mistakes, batch, env, generate),
        "mod": (abilities,),
        "teams": (teams,),
        "replay": (replay, review, explain),
        "replays": (harvest,),
        "samples": (count, convert, mlp, network, cart),
    }.items()
    for call in calls
}


def _serve(feature: str, small: Inputs, given: Inputs, pipe: Any) -> None:
    for inputs in (small, given):
        CALLS[feature][0](inputs, inputs.size(feature))
        pipe.send("done")
        pipe.recv()


def _ask(pipe: Any) -> None:
    pipe.send("go")
    pipe.recv()


def measure(given: Inputs, features: list[str]) -> Iterator[tuple[str, Reading]]:
    small = Inputs(Path(given.folder, "warm-up"), 1, given.seed + 1)
    context = multiprocessing.get_context("spawn")
    if "start" in features:
        first_move = "import arena; battle = arena.new_battle(); battle.play(battle.legal_actions()[0])"
        process = subprocess.Popen([sys.executable, "-c", first_move])
        yield "start", timed(process.wait, process.pid)
    for feature in (name for name in FEATURES if name in features and name in CALLS):
        getattr(small, CALLS[feature][1]), getattr(given, CALLS[feature][1])
        ours, theirs = context.Pipe()
        worker = context.Process(target=_serve, args=(feature, small, given, theirs))
        worker.start()
        theirs.close()
        ours.recv()
        yield feature, timed(functools.partial(_ask, ours), worker.pid or 0)
        ours.send("stop")
        worker.join()
