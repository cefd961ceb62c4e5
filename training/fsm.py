"""Arena as a game for the evolver, and the trial of the machine that comes out."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arena.ai.agent import Agent
from arena.ai.fsm import INPUT_NAMES, FsmAgent
from arena.ai.machines import Machine
from arena.ai.random_agent import RandomAgent
from arena.api import new_battle
from arena.content.maps import MapChoice, walls_for
from arena.content.setups import Teams
from arena.engine.battle import Battle
from arena.engine.rules.dice import derive_seed
from arena.engine.state.records import Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import BEHAVIOUR_NAMES, BEHAVIOURS
from arena.league import report
from arena.league.match import play_battle
from arena.league.tally import Tally

from .evolution import Generation, all_play_all, evolve, rank
from .machine_reports import fitness_chart, state_diagram

_SPARRING_SHARE = 0.75
_FINALISTS = 8
_FINAL_ROUNDS = 20


@dataclass(frozen=True)
class Settings:
    generations: int = 120
    population: int = 18
    states: int = 3
    sparring: int = 16  # games that each machine plays against `random` in a generation
    games: int = 1000  # of each trial
    teams: Teams = None
    map: MapChoice = "classic"
    seed: int = 0
    rules: Rules | None = None


class Evolved(NamedTuple):
    winner: Machine
    history: list[Generation]
    trials: dict[str, Tally]


def _fight(agents: Sequence[Agent], settings: Settings, seed: int) -> Battle:
    battle = new_battle(seed, settings.teams, settings.rules, walls_for(settings.map, seed))
    for _ in play_battle(battle, agents):
        pass
    return battle


def earnings(battle: Battle, team: int) -> float:
    """1 for a win, and up to 1 for the enemy's health that is gone: random machines only ever draw."""
    enemies = battle.state["units"][0].reshape(2, -1)[1 - team]
    has_won = battle.result is not None and battle.result.winner == team
    return has_won + 1 - enemies["health"].sum() / enemies["max_health"].sum()


def trial(machine: Machine, rival: Callable[[int], Agent], settings: Settings) -> Tally:
    """Games on seeds that evolution never saw, in pairs with the sides swapped. `rival` takes the pair's number."""
    points = []
    for game in range(settings.games):
        pair, side = divmod(game, 2)
        agents = [FsmAgent(pair, machine), rival(pair)]
        result = _fight(
            agents[::-1] if side else agents, settings, derive_seed(settings.seed, "trial", pair)
        ).result
        points.append(0.5 if result is None or result.winner is None else float(result.winner == side))
    return Tally(points)


def train(settings: Settings, on_generation: Callable[[Generation], object] = lambda _: None) -> Evolved:
    def play(one: Machine, other: Machine, seed: int) -> tuple[float, float]:
        side = seed % 2
        agents = [FsmAgent(seed, one), FsmAgent(seed, other)]
        battle = _fight(agents[::-1] if side else agents, settings, seed)
        return earnings(battle, side), earnings(battle, 1 - side)

    def spar(machine: Machine, seed: int) -> float:
        side = seed % 2
        agents: list[Agent] = [FsmAgent(seed, machine), RandomAgent(seed)]
        return earnings(_fight(agents[::-1] if side else agents, settings, seed), side)

    def tournament(machines: Sequence[Machine], seed: int) -> Array:
        earned = all_play_all(play)(machines, seed)
        if not settings.sparring:
            return earned
        # Among themselves machines learn that whoever walks up is hit first, and they settle on waiting.
        bouts = range(seed, seed + settings.sparring)
        sparred = np.mean([[spar(machine, bout) for bout in bouts] for machine in machines], axis=1)
        return (1 - _SPARRING_SHARE) * earned + _SPARRING_SHARE * sparred[:, None]

    history = []
    generations = evolve(
        tournament, len(INPUT_NAMES), BEHAVIOURS, settings.states, settings.population, settings.seed
    )
    for generation in itertools.islice(generations, settings.generations):
        history.append(generation)
        on_generation(generation)
    # One game a pair is mostly luck, so the best of the last generation play a longer final.
    finalists = history[-1].machines[:_FINALISTS]
    seeds = [derive_seed(settings.seed, "final", number) for number in range(_FINAL_ROUNDS)]
    final = np.mean([tournament(finalists, seed) for seed in seeds], axis=0)
    winner, first = rank(finalists, final).machines[0], history[0].machines
    rivals: dict[str, Callable[[int], Agent]] = {
        "random": RandomAgent,
        "the first generation": lambda pair: FsmAgent(pair, first[pair % len(first)]),
        "the first generation's best": lambda pair: FsmAgent(pair, first[0]),
    }
    trials = {name: trial(winner, rival, settings) for name, rival in rivals.items() if settings.games}
    return Evolved(winner, history, trials)


def write_report(evolved: Evolved) -> str:
    rows = [(name, tally) for name, tally in evolved.trials.items()]
    return report.page(
        "An evolved machine",
        report.section(
            "Fitness",
            "A machine's mean earnings against the rest of its generation and in sparring: 1 for "
            "a win, plus the share of the enemy's health that is gone. Its rivals improve too, so the curve "
            "flattens before progress does.",
            fitness_chart(evolved.history),
        ),
        report.section("Trials", "", report.table(("Against", "Result"), rows)) if rows else "",
        report.section(
            "The winner",
            "Each label reads: the opponent's last behaviour / the answer.",
            state_diagram(evolved.winner, INPUT_NAMES, BEHAVIOUR_NAMES),
        ),
    )
