"""Where the champion loses strength: in its candidates, its value or its depth.

python -m benchmarks.champion_limits --positions 600

Each way of choosing picks a line in the same positions, and long roll-outs on common dice judge the lines.
"""

import argparse
import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

import arena
from arena.ai.champion.agent import ChampionAgent
from arena.ai.search import BuildPrior, Search, determinize
from arena.league.match import play_battle

Turn = tuple[arena.Action, ...]
TURNS, ROLL_OUTS = 12, 24
VALUE, PRESETS = Search("champion"), BuildPrior()
# The judge's players are not the chooser's, or a line could score by foreseeing their very mistakes.
CHOOSERS_PLAYER, JUDGES_PLAYER = Search("hand", nodes=120), Search("tactician", nodes=150)


def positions(seed: int) -> Iterator[arena.Battle]:
    """Every third start of a turn in the champion's own games, while the result is open."""
    for game in itertools.count(seed * 10_000):
        battle = arena.new_battle(game, "random" if game % 2 else None)
        for _ in play_battle(battle, [ChampionAgent(game, nodes=1000)] * 2):
            is_start = not battle.result and not battle.must_pass and "actions_taken" not in battle.position()
            if is_start and battle.turn % 3 == game % 3 and abs(VALUE.evaluate(battle, 0)) < 0.7:
                yield battle.copy()


def worth(battle: arena.Battle, player: Search, line: Turn, seeds: Sequence[int]) -> float:
    """The winning chances, in points, once the line and TURNS more turns are played."""
    total = 0.0
    for seed in seeds:
        after = battle.copy(seed)
        for action in line:
            if after.turn == battle.turn and action in after.legal_actions():
                after.play(action)
        total += VALUE.evaluate(player.roll_out(after, TURNS, seed), battle.team_to_act)
    return 50 * total / len(seeds)


def choices(battle: arena.Battle) -> dict[str, Turn]:
    view = battle.view(battle.team_to_act)
    guesses = {seed: determinize(view, seed, PRESETS) for seed in range(10**9, 10**9 + ROLL_OUTS)}
    rivals = ChampionAgent(nodes=1500).best_lines(view)
    return {
        "the hand-written evaluation": Search("hand", nodes=1500).lines(view)[0].actions,
        "the network inside the search": Search("champion", nodes=1500).lines(view)[0].actions,
        **{
            f"champion, {nodes:,} nodes": ChampionAgent(nodes=nodes).best_lines(view)[0].actions
            for nodes in (500, 5000, 50_000)
        },
        "its six best, by long roll-outs": max(
            (line.actions for line in rivals),
            key=lambda line: sum(
                worth(guess, CHOOSERS_PLAYER, line, [seed]) for seed, guess in guesses.items()
            ),
        ),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    gains: dict[str, list[float]] = {}
    for number, battle in enumerate(itertools.islice(positions(arguments.seed), arguments.positions)):
        judge = functools.cache(functools.partial(worth, battle, JUDGES_PLAYER))
        seeds, chosen = range(number * ROLL_OUTS, (number + 1) * ROLL_OUTS), choices(battle)
        for name, line in chosen.items():
            gains.setdefault(name, []).append(
                judge(line, seeds) - judge(chosen["champion, 5,000 nodes"], seeds)
            )
    print("Points of winning chance a turn, beside the champion at 5,000 nodes, with a 95% interval:")
    for name, each in gains.items():
        print(f"{np.mean(each):+6.2f} ± {1.96 * np.std(each) / len(each) ** 0.5:.2f}  {name}")
