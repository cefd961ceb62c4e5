"""Does the game hold for teams that search finds? Searches afresh, then plays what it found.

python benchmarks/any_team.py FOLDER [--seed 1] [--minutes 5] [--ruleset arena]

Teams that FOLDER holds already, as win-*.json or last-*.json, are played and not searched for again.
"""

import argparse
import itertools
import subprocess
import sys
from pathlib import Path

import arena
from arena.content.teams import save_team
from arena.engine.rules.dice import derive_seed
from arena.league.balance.battles import Study
from arena.league.balance.summary import summarise
from arena.league.match import play_match
from arena.league.tally import Tally
from arena.league.teams.field import Field, Team, try_team
from arena.workers.executor import Crew

RUNAWAY = str(Path(__file__).parents[1] / "examples" / "runaway_bot.py")
GREEDY = "--agent greedy --opponent greedy"


def hiders() -> Team:
    """A start for a search that a player might think of: vanish, turn immune and heal."""
    cloaks = ["invisible", "made_in_hell", "you_aint_no_angel", "dyers_eve"]
    kits = [("ripper", ["fade_to_black", "running_free", "speed_of_light"])] * 2
    kits += [("cleric", ["heaven_can_wait", "laying_on_hands", "mercyful_fate"])]
    body = {"race": "human", "gender": "male", "weights": {"strength": 1}}
    units = [
        body | {"role": role, "abilities": [{"id": one, "rank": 5} for one in cloaks + own]}
        for role, own in kits
    ]
    return {"units": units}


def searches(minutes: float, start: Path) -> dict[str, str]:
    """Three long ones, then short ones: with each role held in turn, and for teams that last."""
    roles = arena.load_rules().role_ids
    return {
        "win-long-tree": f"--minutes {minutes}",
        "win-long-greedy": f"--minutes {minutes} {GREEDY}",
        "win-long-from-firestorm": f"--minutes {minutes} --start firestorm",
        **{f"win-{role}": f"--games 10000 --roles {role},any,any {GREEDY}" for role in roles},
        "last-tree": "--goal last --games 4000",
        "last-random": "--goal last --games 12000 --agent random --opponent greedy",
        "last-runaway": f"--goal last --games 6000 --agent {RUNAWAY} --opponent greedy --start {start}",
    }


def pooled(
    teams: list[Team], rivals: list[Team], games: int, agents: tuple[str, str], plan: argparse.Namespace
) -> Tally:
    """Each team against the rivals but itself, over three seeds."""
    points: list[float] = []
    with Crew() as crew:
        for team, seed in itertools.product(teams, range(plan.seed, plan.seed + 3)):
            field = Field.of(plan.rules, [one for one in rivals if one is not team], *agents)
            each = 2 * len(field.rivals) * -(-games // (6 * len(field.rivals) * len(teams)))
            points += try_team(team, field, each, derive_seed(seed, str(team)), crew).points
    return Tally(points)


def show(what: str, tally: Tally) -> None:
    games = len(tally.points)
    print(f"{what}: {tally}; won {tally.wins / games:.1%}, drawn {tally.draws / games:.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--ruleset", default="arena")
    plan = parser.parse_args()
    plan.rules = rules = arena.load_rules(ruleset=plan.ruleset)
    save_team(start := plan.folder / "hiders.json", hiders())
    for name, options in searches(plan.minutes, start).items():
        if not (file := plan.folder / f"{name}.json").exists():
            command = [
                sys.executable,
                "-m",
                "arena",
                "train",
                "team",
                "--out",
                str(file),
                "--trial-games",
                "0",
            ]
            shared = ["--ruleset", plan.ruleset, "--seed", str(derive_seed(plan.seed, name))]
            subprocess.run([*command, *shared, *options.split()], check=True)
    winners, lasters = (
        {file.stem: arena.check_team(file, rules) for file in sorted(plan.folder.glob(f"{goal}-*.json"))}
        for goal in ("win", "last")
    )
    presets, trees = list(rules.presets.values()), ("tree", "tree")

    for name, team in winners.items():
        show(
            f"{name} against the presets",
            pooled([team], presets, 1200 if "long" in name else 288, trees, plan),
        )
    for name in (name for name in winners if "long" in name):
        tally = pooled(presets, [winners[name]], 96, ("champion", "greedy"), plan)
        show(f"The champion on presets against greedy on {name}", tally)
    for name, team in lasters.items():
        show(f"Teams searched to win, against {name}", pooled([*winners.values()], [team], 240, trees, plan))
        for agent in (RUNAWAY, "random"):
            show(
                f"Presets against {Path(agent).stem} on {name}",
                pooled(presets, [team], 384, ("tree", agent), plan),
            )
    for name, team in rules.presets.items():
        show(f"{name} against the searched field", pooled([team], [*winners.values()], 300, trees, plan))

    studies = [
        Study(rules, "tree", 1120, 400, seed, teams=winners, team_battles=250)
        for seed in range(plan.seed, plan.seed + 3)
    ]
    records = {
        (key[0], (at, key[1])): one for at, study in enumerate(studies) for key, one in study.play().items()
    }
    summary = summarise(records)
    for row in summary["overall"]:
        print(f"{row['name']}: {row['battles']} battles, {row['draw_rate']:.1%} drawn, ", end="")
        print(f"median {row['median_turns']:g} turns, {row['ground_deaths']:.1%} of deaths by the ground")
    for row in summary["presets"]:
        low, high = row["interval"]
        print(f"{row['name']} against the other presets: {row['score']:.1%} ({low:.1%} to {high:.1%})")
    matches = (
        play_match("tactician", "greedy", 400, seed, rules=rules) for seed in range(plan.seed, plan.seed + 3)
    )
    show("tactician against greedy", Tally([point for match in matches for point in match.points]))


if __name__ == "__main__":
    main()
