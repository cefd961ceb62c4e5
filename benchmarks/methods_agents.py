"""Strength, think time and style of `tactician` and `planner`, on preset teams with the sides swapped.

python benchmarks/methods_agents.py [tactician] [routes] [hunt] [planner] [styles] [--seed 2027]
"""

import argparse
import time
from collections import defaultdict

import numpy as np

import arena
from arena.engine.rules.dice import derive_seed
from arena.engine.state.vocabulary import CONTROL
from arena.engine.terrain.maps import STYLES, make_map
from arena.league.match import play_battle
from arena.league.tally import Z_95, Tally

MIXES = {
    "aggressive": "planner:damage=0.8,survival=0.1,control=0.1",
    "cautious": "planner:damage=0.1,survival=0.8,control=0.1",
}


class Watched:
    """Times an agent in CPU seconds, and notes what it does."""

    def __init__(self, spec: str, seed: int, seconds: list[float]) -> None:
        self.agent, self.seconds, self.notes = arena.make_agent(spec, seed), seconds, defaultdict(list)

    def act(self, view: arena.View) -> arena.Action:
        began = time.process_time()
        action = self.agent.act(view)
        self.seconds.append(time.process_time() - began)
        if action.ability:
            self.notes["share of abilities used that control"].append(
                view.rules.use_class(action.ability)[CONTROL] > 0
            )
        return action


def duel(
    first: str, second: str, games: int, seed: int, style: str = "classic", habits: bool = False
) -> None:
    points, seconds, notes = [], ([], []), defaultdict(list)
    for game in range(-2, games):  # the first two compile and load
        if game == 0:
            points, seconds, notes = [], ([], []), defaultdict(list)
        pair, side = derive_seed(seed, "benchmark", game // 2), game % 2
        battle = arena.new_battle(pair, walls=make_map(style, pair))
        agents = [Watched(spec, pair, spent) for spec, spent in zip((first, second), seconds, strict=True)]
        seen, actor = agents[0].notes, battle.active
        for action in play_battle(battle, agents[::-1] if side else agents):
            if habits and action.type == "end_turn" and actor // 3 == side:
                units = battle.units
                gaps = [
                    max(abs(np.subtract(units[actor].at, u.at))) for u in units if u.team != side and u.alive
                ]
                seen["cells from the nearest enemy, as a turn ends"] += [min(gaps)] if gaps else []
            actor = battle.active
        seen["turns in a battle"].append(battle.turn)
        for name, values in seen.items():
            notes[name] += [np.mean(values)] if values else []
        points.append(0.5 if battle.result.winner is None else float(battle.result.winner == side))
    print(f"{first} against {second} on {style}: {Tally(points)}")
    for spec, spent in zip((first, second), seconds, strict=True):
        mean, p99, most = 1000 * np.mean(spent), *1000 * np.percentile(spent, [99, 100])
        print(f"    {spec}: {mean:.3f} ms a decision, p99 {p99:.2f}, longest {most:.1f}", flush=True)
    for name, values in sorted(notes.items()) if habits else ():
        print(f"    {name}: {np.mean(values):.2f} ± {Z_95 * np.std(values, ddof=1) / len(values) ** 0.5:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["tactician", "routes", "hunt", "planner", "styles"])
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    if "tactician" in options.parts:
        duel("tactician", "tree", 1000, options.seed)
        duel("tactician", "random", 1000, options.seed)
    if "routes" in options.parts:
        for style in STYLES:
            duel("tactician", "tactician:routes=false", 1000, options.seed, style)
    if "hunt" in options.parts:  # an enemy that does not come has to be reached
        for style in ("maze", "caves", "classic"):
            for spec in ("tactician", "tactician:routes=false"):
                duel(spec, "random", 300, options.seed, style)
    if "planner" in options.parts:
        duel("planner", "random", 200, options.seed)
        duel("planner", "tree", 100, options.seed)
    if "styles" in options.parts:
        for spec in MIXES.values():
            duel(spec, "greedy", 40, options.seed, habits=True)


if __name__ == "__main__":
    main()
