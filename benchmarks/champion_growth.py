"""How the champion grows with more thought, and with more training.

python benchmarks/champion_growth.py thinking --plot docs/images/thinking.svg
python benchmarks/champion_growth.py training --run runs/selfplay --plot docs/images/training.svg
"""

import argparse
import itertools
import math
from importlib.resources import files
from pathlib import Path

from arena.league.match import play_match
from arena.league.report import line_chart
from arena.league.tally import Tally

TENFOLDS = (500, 5000, 50_000)


def pooled(first: str, second: str, games: int, seeds: list[int]) -> float:
    """Print the result, and return it in Elo."""
    tally = Tally([points for seed in seeds for points in play_match(first, second, games, seed).points])
    elo = 400 * math.log10(tally.score / (1 - tally.score))
    print(f"{first} against {second}: {tally}; {elo:+.0f} Elo", flush=True)
    return elo


def thinking(games: int, seeds: list[int]) -> str:
    specs = [f"champion:nodes={nodes}" for nodes in TENFOLDS]
    gains = [pooled(more, fewer, games, seeds) for fewer, more in itertools.pairwise(specs)]
    tenfolds = enumerate(itertools.accumulate(gains, initial=0.0))
    points = [(float(tenfold), elo) for tenfold, elo in tenfolds]
    return line_chart({"champion": points}, f"tenfolds of nodes, from {TENFOLDS[0]}", "Elo")


def training(folder: Path, games: int, seeds: list[int]) -> str:
    from arena.training.selfplay import Run

    best, first = (
        f"champion:nodes=500,weights={folder / name}.safetensors" for name in ("best", "generation-1")
    )
    pooled(best, first, games, seeds)
    progress = Run(folder).progress
    played = itertools.accumulate(one.games / 1000 for one in progress.generations)
    points = [(0.0, 0.0), *zip(played, (rating.value for rating in progress.ratings()), strict=True)]
    return line_chart({"candidates": points}, "thousands of games", "Elo above the hand-written evaluation")


def standing_alone(chart: str) -> str:
    style = files("arena.league.report").joinpath("report.css").read_text("utf-8")
    rules = "".join(
        line
        for line in style.splitlines()
        if line.startswith((":root", ".chart ", ".grid", ".series", ".colour-0"))
    )
    opening, rest = chart.split(">", 1)
    attributes = 'xmlns="http://www.w3.org/2000/svg" width="720" font-family="sans-serif"'
    return f"{opening} {attributes}><style>{rules}</style>{rest}\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("by", choices=("thinking", "training"))
    parser.add_argument(
        "--run", type=Path, default=Path("runs/selfplay"), help="a folder of self-play with seed 0"
    )
    parser.add_argument("--games", type=int, default=120, help="for each seed")
    parser.add_argument("--seeds", type=int, nargs="+", default=[182801, 182802, 182803])
    parser.add_argument("--plot", type=Path)
    given = parser.parse_args()
    chart = (
        thinking(given.games, given.seeds)
        if given.by == "thinking"
        else training(given.run, given.games, given.seeds)
    )
    if given.plot:
        given.plot.write_text(standing_alone(chart), "utf-8")
