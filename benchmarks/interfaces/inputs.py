"""The features with their sizes, and the files that they work on: random builds and walls from a fresh seed."""

import itertools
import json
import random
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from arena.training.conversion import convert
from arena.training.generation import generate_samples

import arena
from arena.abilities.loading import DATA
from arena.content.teams import open_abilities
from arena.league.match import play_battle, play_match
from arena.league.replay import Replay
from arena.server.referee import END_TURN
from arena.server.store import accounts, connect, matches, moves, settling

OUTSIDE_BOT = str(Path(__file__).parents[2] / "examples/first_bot.py")
_NETWORK = """
from arena.ai.mlp import NetworkBot

class Timely(NetworkBot):
    inputs = {"health": lambda view: sum(ally.health for ally in view.allies) / 30_000}
"""


class Feature(NamedTuple):
    size: int
    words: str

    @property
    def label(self) -> str:
        return self.words.format(f"{self.size:,}")


FEATURES = {
    "start": Feature(1000, "Start, with {} matches stored"),
    "play": Feature(1, "Play {} battle against a bot"),
    "hosted": Feature(1, "The same against a hosted bot"),
    "abilities": Feature(20, "Load and describe a mod of {} abilities"),
    "teams": Feature(5, "Check {} teams"),
    "maps": Feature(2, "Make and survey {} maps"),
    "replay": Feature(50, "Open a replay of {} turns"),
    "review": Feature(50, "Review it"),
    "explain": Feature(50, "Explain the decision after {} turns"),
    "records": Feature(1000, "Read the leaderboard and history, among {} matches"),
    "backup": Feature(1000, "Back up {} matches"),
    "match": Feature(100, "A match of {} games"),
    "tournament": Feature(10, "A tournament of 4 bots, one isolated, at {} games a pair"),
    "league": Feature(3, "A league's next round, with one of {} isolated bots replaced"),
    "balance": Feature(200, "A balance study of {} battles"),
    "mistakes": Feature(4, "Find `mlp`'s mistakes in {} games"),
    "batch": Feature(256, "300 steps of a batch of {}"),
    "env": Feature(5000, "{} steps of the Gymnasium environment"),
    "generate": Feature(10_000, "Generate {} samples"),
    "count": Feature(10_000, "Check and count them"),
    "convert": Feature(10_000, "Convert them to gzipped JSON Lines"),
    "mlp": Feature(10_000, "Load them and train `mlp` for 5 epochs"),
    "network": Feature(10_000, "The same for a `NetworkBot` with an input of its own"),
    "cart": Feature(10_000, "Load them and grow `cart`"),
    "harvest": Feature(20, "Take samples from {} replays"),
    "label": Feature(10_000, "Open {} samples to label, add 10 and undo one"),
    "selfplay": Feature(200, "A generation of self-play, of {} games"),
    "evolve": Feature(1, "Evolve `fsm` for {} generation, and play the final"),
    "tune": Feature(100, "Tune `tactician` over {} games"),
}


@dataclass
class Inputs:
    folder: Path
    scale: int
    seed: int

    def __post_init__(self) -> None:
        self.folder.mkdir()

    def size(self, feature: str) -> int:
        return FEATURES[feature].size * self.scale

    def fresh(self, name: str = "") -> Path:
        """A path that nothing has used."""
        return Path(tempfile.mkdtemp(dir=self.folder), name)

    def copy(self, file: Path) -> Path:
        target = self.fresh(file.name)
        target.write_bytes(file.read_bytes())
        return target

    def new_class(self) -> Path:
        """A folder of submissions."""
        folder = self.fresh()
        for number in range(self.size("league")):
            (folder / f"student_{number}.py").write_bytes(Path(OUTSIDE_BOT).read_bytes())
        return folder

    def resubmit(self, folder: Path) -> None:
        with (folder / "student_0.py").open("a") as file:
            file.write("\nVERSION = 2\n")

    @cached_property
    def mod(self) -> Path:
        """Shipped abilities under new names, and a preset of random builds that carry them."""
        data, folder = json.loads((DATA / "abilities.json").read_bytes()), self.fresh()
        shipped = list(data["abilities"].values())
        random.Random(self.seed).shuffle(shipped)
        chosen = itertools.islice(itertools.cycle(shipped), self.size("abilities"))
        data["abilities"] = {f"art_{number}": ability for number, ability in enumerate(chosen)}
        (folder / "abilities.json").write_text(json.dumps(data))
        (folder / "presets.json").write_text('{"version": 1, "presets": {}}')
        presets = {"mixed": _team(random.Random(self.seed), arena.load_rules(folder))}
        (folder / "presets.json").write_text(json.dumps({"version": 1, "presets": presets}))
        return folder

    @cached_property
    def teams(self) -> list[Path]:
        rng, files = random.Random(self.seed), []
        for number in range(self.size("teams")):
            files.append(self.fresh("team.json"))
            files[-1].write_text(json.dumps(_team(rng, arena.load_rules()) | {"name": f"Team {number}"}))
        return files

    @cached_property
    def replay(self) -> Path:
        """Random play, which lasts to the turn limit."""
        battle = arena.new_battle(self.seed, "random", arena.load_rules(turn_limit=self.size("replay")))
        start, agent, file = (
            battle.position(),
            arena.make_agent("random", self.seed),
            self.fresh("replay.json"),
        )
        actions = list(play_battle(battle, [agent, agent]))
        Replay(battle.rules, start, self.seed, actions, outcome=battle.result).save(file)
        return file

    @cached_property
    def replays(self) -> Path:
        folder = self.fresh()
        play_match("greedy", "greedy", self.size("harvest"), self.seed, "random", replays=folder)
        return folder

    @cached_property
    def samples(self) -> Path:
        file = self.fresh("samples.parquet")
        generate_samples(file, self.size("count"), "greedy", seed=self.seed, teams="random")
        return file

    @cached_property
    def labels(self) -> Path:
        convert([self.samples], file := self.fresh("labels.jsonl"))
        return file

    @cached_property
    def network(self) -> Path:
        file = self.fresh("timely.py")
        file.write_text(_NETWORK)
        return file

    @cached_property
    def database(self) -> tuple[Path, str]:
        """Rated matches between one player and as many others, and that player's token."""
        file, terms = self.fresh("arena.db"), matches.Terms(arena.load_rules(), 90, "node")
        with connect.transaction(connect.parse_url(str(file)), create=True) as db:
            matches.save_rules(db, terms.rules)
            regular, token = accounts.create_guest(db, "Regular")
            for number in range(self.size("records")):
                sides = [
                    matches.Human(regular),
                    matches.Human(accounts.create_guest(db, f"Guest {number}")[0]),
                ]
                match = matches.start(db, terms, "queue", sides)
                turns = [moves.Move(match, 1 + team, team, str(END_TURN), "choice", 0, 0) for team in (0, 1)]
                moves.append(db, turns)
                ending = moves.Move(match, 3, number % 2, None, moves.Cause.ENDING.value, 0, 0)
                settling.finish(db, ending, arena.Result(1 - number % 2, "resigned"))
        return file, token


def _team(rng: random.Random, rules: arena.Rules) -> dict[str, object]:
    units = []
    for race in rng.choices(list(rules.source["races"]), k=3):
        role = rng.choice(rules.source["races"][race]["roles"])
        abilities = [
            {"id": name, "rank": rng.randint(1, 5)} for name in open_abilities(race, role, rules)[0][:7]
        ]
        units.append({"race": race, "role": role, "gender": "female", "abilities": abilities})
    return {"units": units}
