"""Does a side have an advantage? Mirror matches of `tree`, with initiative ties going to each team in turn.

python benchmarks/sides.py
"""

import arena
from arena.league.match import play_battle
from arena.league.tally import Tally
from arena.workers.executor import run_jobs

GAMES = 2000
_JOB = 50


def team_0s_points(job: tuple[int, bool]) -> list[float]:
    first, ties_to_team_1 = job
    presets, points = list(arena.load_rules().presets), []
    for seed in range(first, first + _JOB):
        position = arena.new_battle(seed, presets[seed // 2 % len(presets)]).position()
        if ties_to_team_1:
            for unit in position["units"][3:]:
                unit["initiative_points"] += 0.001
            position["active"] += 3
        battle = arena.load_position(position, seed)
        list(play_battle(battle, [arena.make_agent("tree", 2 * seed + team) for team in (0, 1)]))
        assert battle.result
        points.append(0.5 if battle.result.winner is None else 1 - battle.result.winner)
    return points


if __name__ == "__main__":
    for team in (0, 1):
        jobs = [(team * GAMES + first, bool(team)) for first in range(0, GAMES, _JOB)]
        points = [point for done in run_jobs(team_0s_points, jobs) for point in done]
        print(f"Team 0, when ties go to team {team}: {Tally(points)}")
