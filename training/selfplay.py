"""The self-play loop: play, learn, and promote the learner only when it beats those before it."""

import itertools
import json
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from .value import Games, ValueModule, learn, new_network

# isort: split
import numpy as np
from pydantic import Field, model_validator

from arena.ai.champion.judge import RESULT
from arena.ai.champion.selfplay import Player, Recording, Riddles
from arena.ai.champion.tags import tag_names
from arena.ai.champion.value import ValueNetwork, load_value_network
from arena.ai.search.evaluation import Weights
from arena.checking import Model, check
from arena.content.maps import MapChoice, resolve_map
from arena.content.rules import default_rules, load_rules, rules_from_text
from arena.content.rulesets import CLASSIC
from arena.content.setups import Teams, resolve_teams
from arena.engine.rules.dice import derive_seed
from arena.engine.state.rule_set import Rules
from arena.errors import DataError
from arena.files import LARGE, FilePath, read_json, write_whole
from arena.league.contest.ratings import rate
from arena.league.report import Estimate, line_chart, page, section, table
from arena.league.tally import Tally
from arena.workers.executor import run_jobs

from .fitting import pick_device
from .prior import learn_prior
from .sparring import Bout, play_bout

HAND = 0  # the generation that stands for the hand-written evaluation
WINDOW = 10  # generations of games that are kept to learn from
# The hand-written evaluation, set to wait at home, and to run away.
_CAMPER = Weights(gap=0, urgency=0, boldness=0)
_RUNAWAY = Weights(gap=-300, prey=0, urgency=0, boldness=0, aggression=0.02, fury=0, control=0.4)
_RATE = 3e-3
# λ for each pass. The very first has no values to lean on, so it takes the verdicts whole.
_FIRST_DECAYS, _DECAYS = (1.0, 0.9, 0.75, 0.75), (0.75,)
_REPLAYED = 6  # generations' worth of the window's games, drawn afresh for each


class Generation(Model):
    """`trials` holds its points, game by game, against earlier generations, the incumbent first."""

    number: int
    games: int
    seconds: float
    loss: float
    trials: dict[int, Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=1)]]
    promoted: bool


class Progress(Model):
    format: Literal["arena-selfplay"] = "arena-selfplay"
    version: Literal[4] = 4
    seed: int
    rulesets: Annotated[list[dict[str, Any]], Field(min_length=1)]
    teams: Annotated[list[str | dict[str, Any] | None], Field(min_length=2, max_length=2)] | None = None
    map: MapChoice | None = None
    generations: list[Generation] = []

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, given: Any) -> Any:
        """Version 3 differs only in its games. Version 2 has one set of `rules`; 1 has none, and is classic."""
        if not isinstance(given, dict) or given.get("version", 1) not in (1, 2, 3):
            return given
        if "rulesets" in given or given.get("version") == 3:
            return given | {"version": 4}
        rest = {name: value for name, value in given.items() if name != "rules"}
        return rest | {"version": 4, "rulesets": [given.get("rules") or load_rules(ruleset=CLASSIC).source]}

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        for number, one in enumerate(self.generations, 1):
            if one.number != number or not one.trials or not all(HAND <= foe < number for foe in one.trials):
                raise ValueError(f"generation {number} is missing, or was not tried against earlier ones")
        return self

    @property
    def champions(self) -> list[int]:
        return [HAND, *(one.number for one in self.generations if one.promoted)]

    def ratings(self) -> list[Estimate]:
        """Elo of each generation above the hand-written evaluation, from all the trials at once."""
        tallies = {
            (one.number, foe): Tally(points) for one in self.generations for foe, points in one.trials.items()
        }
        return rate(tallies, len(self.generations) + 1, zero=[HAND])[1:]


@dataclass
class Run:
    """A folder that holds all of a run, so that the same command carries it on. `best.safetensors` is the result."""

    folder: Path
    games: int = 4000
    trial_games: int = 400
    seed: int = 0
    device: str = "auto"
    workers: int | None = None
    cluster: str | None = None
    advance: Callable[[int], object] = int
    rules: Rules | None = None  # by default the run's own, or for a new run both shipped rulesets
    teams: Teams = None  # likewise, or all kinds
    map: FilePath | None = None
    start: Path | None = None  # weights that stand as a new run's first generation

    def __post_init__(self) -> None:
        self._file = self.folder / "progress.json"
        rulesets = [self.rules] if self.rules else [default_rules(), load_rules(ruleset=CLASSIC)]
        self.progress = Progress(seed=self.seed, rulesets=[rules.source for rules in rulesets])
        if self._file.exists():
            self.progress = check(Progress, read_json(self._file, LARGE), str(self._file))
        elif self.folder.exists() and any(self.folder.iterdir()):
            raise DataError(
                f"{self.folder}: holds other files; choose an empty folder or that of an earlier run"
            )
        if self.progress.seed != self.seed:
            raise DataError(f"{self.folder}: this run has seed {self.progress.seed}, not {self.seed}")
        self._rules_texts = tuple(map(json.dumps, self.progress.rulesets))
        if self.rules and [self.rules.to_json()] != [*map(json.loads, self._rules_texts)]:
            raise DataError(
                f"{self.folder}: this run has other rules; leave out --ruleset and --data to carry it on"
            )
        self._choose_battles()
        self._choose_tags()
        self._check_start()
        self._device = pick_device(self.device)
        write_whole(self._file, self.progress.model_dump_json())

    def _choose_battles(self) -> None:
        asked: dict[str, Any] = {}
        if self.teams:
            asked["teams"], *_ = [
                resolve_teams(self.teams, rules_from_text(text)) for text in self._rules_texts
            ]
        if self.map:
            asked["map"] = resolve_map(self.map)
        for name, value in asked.items():
            if self._file.exists() and getattr(self.progress, name) != value:
                raise DataError(
                    f"{self.folder}: this run has its own {name}; leave out --{name} to carry it on"
                )
        self.progress = self.progress.model_copy(update=asked)

    def _choose_tags(self) -> None:
        """Those of the first generation keep their places, by which the stored games know them."""
        first = self._weights_file(1) if self.progress.generations else self.start
        known = load_value_network(first).tags if first and (first.exists() or self.start) else ()
        self._tags = tuple(dict.fromkeys(known + tag_names(*map(rules_from_text, self._rules_texts))))

    def _check_start(self) -> None:
        if self.start and self.progress.generations:
            files = (self.start, self._weights_file(1))
            given, own = (load_value_network(file).head.parameters for file in files)
            if not np.array_equal(given, own):
                raise DataError(
                    f"{self.folder}: this run had another start; leave out --start to carry it on"
                )

    def generations(self) -> Iterator[Generation]:
        """Without end. Each is on the disk before it is yielded."""
        for number in itertools.count(len(self.progress.generations) + 1):
            began = time.perf_counter()
            if number == 1 and self.start:
                games, candidate, loss = 0, load_value_network(self.start, self._tags), 0.0
            else:
                games, (candidate, loss) = self.games, self._learn(number, self._play(number))
            trials = self._try(candidate, number)
            promoted = all(Tally(points).score > 0.5 for points in trials.values())
            seconds = time.perf_counter() - began
            done = Generation(
                number=number, games=games, seconds=seconds, loss=loss, trials=trials, promoted=promoted
            )
            self._keep(done, candidate)
            yield done

    def _games_file(self, number: int) -> Path:
        return self.folder / f"games-{number}.safetensors"

    def _weights_file(self, number: int) -> Path:
        return self.folder / f"generation-{number}.safetensors"

    def _network(self, number: int) -> ValueNetwork:
        return load_value_network(self._weights_file(number), self._tags)

    def _player(self, number: int) -> Player:
        return Weights() if number == HAND else self._network(number)

    def _bouts(self, bouts: list[Bout]) -> list[Recording]:
        recordings = []
        chosen = self.progress.model_dump(include={"teams", "map"})
        jobs = (job for bout in bouts for job in bout._replace(tags=self._tags, **chosen).jobs())
        for played in run_jobs(play_bout, jobs, self.workers, self.cluster):
            recordings += played
            self.advance(len(played))
        return recordings

    def _play(self, number: int) -> list[Riddles]:
        """The incumbent against a league, so that it also knows foes that do not play as it does."""
        champions, seed = self.progress.champions, derive_seed(self.seed, "play", number)
        incumbent, past = self._player(champions[-1]), self._player(random.Random(seed).choice(champions))
        shares = ((incumbent, 0.6), (past, 0.1), (Weights(), 0.15), (_CAMPER, 0.07), (_RUNAWAY, 0.08))
        ends = [
            round(end * self.games)
            for end in itertools.accumulate((share for _, share in shares), initial=0.0)
        ]
        bouts = [
            Bout(self._rules_texts, incumbent, foe, seed, range(*part), record=True)
            for (foe, _), part in zip(shares, itertools.pairwise(ends), strict=True)
        ]
        recordings = self._bouts(bouts)
        Games.of(recordings).save(self._games_file(number))
        return [recording.riddles for recording in recordings]

    def _learn(self, number: int, riddles: list[Riddles]) -> tuple[ValueNetwork, float]:
        """The learner carries on from the last generation, promoted or not."""
        start = self._network(number - 1) if number > 1 else new_network(self._tags, self.seed)
        module = ValueModule(start).to(self._device)
        rng = np.random.default_rng(derive_seed(self.seed, "learn", number))
        window = map(self._games_file, range(number - WINDOW + 1, number + 1))
        recent = [file for file in window if file.exists()]
        games = Games.joined([Games.load(file).some(_REPLAYED / len(recent), rng) for file in recent])
        for decay in _DECAYS if number > 1 else _FIRST_DECAYS:
            loss = learn(module, games, _RATE, decay, int(rng.integers(2**31)))
        prior = learn_prior(start.prior, self._tags, riddles, int(rng.integers(2**31)))
        return module.to_network()._replace(prior=prior), loss

    def _try(self, candidate: ValueNetwork, number: int) -> dict[int, list[float]]:
        """On fresh seeds: against the incumbent, then half as many against a past champion and against the first."""
        champions = self.progress.champions
        foes = dict.fromkeys(
            [champions[-1], champions[max(0, len(champions) - 4)], HAND], self.trial_games // 4 * 2
        )
        foes[champions[-1]] = self.trial_games // 2 * 2
        bouts = [
            Bout(
                self._rules_texts,
                candidate,
                self._player(foe),
                derive_seed(self.seed, "trial", number, foe),
                range(games),
            )
            for foe, games in foes.items()
        ]
        results = (recording.verdict[RESULT] for recording in self._bouts(bouts))
        return {
            foe: [(1 + (-1) ** game * round(next(results))) / 2 for game in range(games)]
            for foe, games in foes.items()
        }

    def _keep(self, generation: Generation, network: ValueNetwork) -> None:
        done = self.progress.generations
        done.append(generation)
        notes = {"generation": generation.number, "games": sum(one.games for one in done), "seed": self.seed}
        network.save(self._weights_file(generation.number), **notes)
        if generation.promoted:
            network.save(self.folder / "best.safetensors", **notes)
        write_whole(self._file, self.progress.model_dump_json())
        write_whole(self.folder / "report.html", report(self.progress))
        self._games_file(generation.number - WINDOW + 1).unlink(missing_ok=True)


def report(progress: Progress) -> str:
    done, ratings = progress.generations, progress.ratings()
    minutes = [total / 60 for total in itertools.accumulate(one.seconds for one in done)]
    points = [(when, rating.value) for when, rating in zip(minutes, ratings, strict=True)]
    promoted = [point for point, one in zip(points, done, strict=True) if one.promoted]
    chart = line_chart(
        {"every candidate": [(0, 0), *points], "promoted": [(0, 0), *promoted]}, "minutes", "Elo"
    )
    rows = [
        (
            one.number,
            f"{when:.1f}",
            "{:.0f} ({:.0f} to {:.0f})".format(*rating),
            describe(one),
            "yes" * one.promoted,
        )
        for one, when, rating in zip(done, minutes, ratings, strict=True)
    ]
    note = "The champion without roll-outs, on all kinds of team. The hand-written evaluation is 0."
    headings = ("Generation", "Minutes", "Elo, with its 95% interval", "Scores", "Promoted")
    return page("Self-play", section("Rating against time", note, chart, table(headings, rows)))


def describe(generation: Generation) -> str:
    return ", ".join(
        f"{Tally(points).score:.1%} against {'the hand-written evaluation' if foe == HAND else f'generation {foe}'}"
        for foe, points in generation.trials.items()
    )
