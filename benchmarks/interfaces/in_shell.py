"""The features as `arena` commands, start-up included."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator

from arena.league.replay import Replay
from benchmarks.interfaces.inputs import OUTSIDE_BOT, Inputs
from benchmarks.interfaces.stopwatch import Reading, timed
from tests.browser import rig

COMMANDS = {
    "abilities": "abilities --data {given.mod}",
    "maps": "map caves --seed {seed}",
    "replay": "replay {given.replay}",
    "backup": "backup copy.db --database {given.database[0]}",
    "match": "match tree greedy --games {size} --seed {seed} --teams random --map caves",
    "tournament": "tournament {bot} random greedy tree --games {size} --seed {seed} --teams random",
    "balance": "balance --battles {size} --seed {seed}",
    "generate": "samples generate --count {size} --seed {seed} --teams random --out samples.parquet",
    "count": "samples count {given.samples}",
    "mlp": "train mlp {given.samples} --out mlp.safetensors --epochs 5 --patience 5 --games 0",
    "convert": "samples convert {given.samples} --out samples.jsonl.gz",
    "network": "train mlp {given.samples} --bot {given.network} --epochs 5 --patience 5 --games 0",
    "mistakes": "mistakes mlp --against greedy --games {size} --seed {seed} --teams random",
    "cart": "train cart {given.samples} --out cart.safetensors --games 0",
    "harvest": "samples from-replays {given.replays} --out samples.parquet",
    "selfplay": "train selfplay --generations 1 --games {size} --trial-games 40 --seed {seed}",
    "evolve": "train fsm --generations {size} --games 0 --seed {seed}",
    "tune": "train tactician --games {size} --seed {seed}",
}


def run(given: Inputs, *words: object) -> Reading:
    command = [sys.executable, "-m", "arena", *map(str, words)]
    process = subprocess.Popen(command, cwd=given.fresh(), stdout=subprocess.DEVNULL)
    reading = timed(process.wait, process.pid)
    assert process.returncode == 0, words
    return reading


def _templated(feature: str) -> Callable[[Inputs], Reading]:
    def measured(given: Inputs) -> Reading:
        size, readings = given.size(feature), []
        for number in range(size if feature == "maps" else 1):  # a command makes one map
            values = {
                "size": size,
                "seed": given.seed + number,
                "bot": OUTSIDE_BOT,
            }
            readings.append(
                run(given, *(word.format(given=given, **values) for word in COMMANDS[feature].split()))
            )
        return Reading(sum(one.seconds for one in readings), max(one.megabytes for one in readings))

    return measured


def play(given: Inputs) -> Reading:
    with rig.serving(given.fresh()) as site:
        run(given, "connect", "greedy", "--url", site.url, "--against", "random")  # until the server is idle
        return run(
            given,
            "connect",
            "greedy",
            "--url",
            site.url,
            "--against",
            "random",
            "--games",
            given.size("play"),
        )


def explain(given: Inputs) -> Reading:
    loaded, file = Replay.load(given.replay), given.fresh("position.json")
    file.write_text(json.dumps(loaded.battle(len(loaded.actions) - 1).position() | {"turn": 49}))
    return run(given, "explain", "tree", file)


def teams(given: Inputs) -> Reading:
    return run(given, "teams", *given.teams)


def league(given: Inputs) -> Reading:
    folder, out = given.new_class(), given.fresh("league")
    words = ("tournament", folder, "--out", out, "--games", 2, "--seed", given.seed, "--teams", "random")
    run(given, *words)
    given.resubmit(folder)
    return run(given, *words)


def measure(given: Inputs, features: list[str]) -> Iterator[tuple[str, Reading]]:
    cases = {name: _templated(name) for name in COMMANDS}
    cases |= {case.__name__: case for case in (play, explain, teams, league)}
    for feature in features:
        if feature in cases:
            yield feature, cases[feature](given)
