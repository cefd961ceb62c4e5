"""Samples from any AI as teacher, and from replays."""

import functools
import itertools
import json
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from arena.ai.agent import Agent
from arena.ai.learning.samples import Form, Sample, adding_to
from arena.ai.registry import AgentChoice, make_agent
from arena.content.setups import Teams
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.engine.rules.dice import derive_seed
from arena.engine.state.rule_set import Rules
from arena.errors import DataError
from arena.files import FilePath
from arena.league.conditions import Conditions
from arena.league.match import play_battle
from arena.league.players import Player, blaming, trusted
from arena.league.replay import Replay
from arena.numbers import plain
from arena.workers.chance import BotChance
from arena.workers.executor import run_jobs

_SAMPLES_PER_JOB = 2000
_REPLAYS_PER_JOB = 10
# One battle in this many is against `random`, or the student would never learn to hunt down a wanderer.
_SPARRING = 4


@dataclass(frozen=True)
class _Job:
    teacher: Player
    student: Player | None
    seed: int
    conditions: Conditions
    form: Form
    count: int = 0


class _Classroom:
    """Plays both teams of a battle, and keeps the teacher's choices."""

    def __init__(self, job: _Job, seed: int) -> None:
        self.samples: list[Sample] = []
        self.battle = job.conditions.battle(seed)
        self.speaker = job.teacher.name  # whoever was asked last
        self._job, self._name = job, f"{seed:x}"
        self._teacher = job.teacher.make(derive_seed(seed, job.teacher.name))
        self._student: Agent | None = job.student.make(derive_seed(seed, "student")) if job.student else None
        self._wanderer = make_agent("random", derive_seed(seed, "random"))
        self._wandering_team = seed % (2 * _SPARRING)

    def act(self, view: View) -> Action:
        legal = self.battle.legal_actions()  # which its last action has listed already
        if view.team == self._wandering_team or len(legal) == 1:
            return self._wanderer.act(view)
        self.speaker = self._job.teacher.name
        label = self._teacher.act(view)
        if label not in legal:
            raise view.refusal(label) or DataError(f"{label!r:.100} is not one of view.legal_actions()")
        self.samples.append(Sample(view, legal[legal.index(label)], self.speaker, self._name))
        if not (self._student and self._job.student):
            return label
        self.speaker = self._job.student.name
        return self._student.act(view)


def _lessons(job: _Job) -> Iterator[Sample]:
    for number in itertools.count():
        seed = derive_seed(job.seed, number)
        classroom = _Classroom(job, seed)
        try:
            for _ in play_battle(classroom.battle, [classroom, classroom]):
                if classroom.samples:
                    yield classroom.samples.pop()
        except (Exception, SystemExit):
            with blaming(classroom.speaker):
                raise


def _generate(job: _Job) -> tuple[bytes, int]:
    for player in filter(None, (job.teacher, job.student)):
        player.load()  # what it imports may have a generator to seed
    with BotChance(job.seed).lent():
        return job.form.pack(list(itertools.islice(_lessons(job), job.count))), job.count


def generate_samples(
    out: FilePath,
    count: int,
    teacher: AgentChoice = "tree",
    student: AgentChoice | None = None,
    seed: int | None = None,
    teams: Teams = None,
    rules: Rules | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    advance: Callable[[int], object] = int,
    map: FilePath = "classic",
) -> int:
    """Append `count` of the teacher's choices. With a student, it plays and the teacher only labels.

    Without a seed the battles are new each time. With one, samples that the file has are not added again. Return
    how many were added.
    """
    players = [trusted(one) for one in (teacher, student) if one is not None]
    for player in players:
        player.make(0)  # so that a wrong name leaves no empty file
    if any(player.given is not None for player in players):
        workers, cluster = 1, None
    conditions = Conditions.of(teams, rules, map)
    may_repeat, count = seed is not None, plain(count)
    seed = secrets.randbits(63) if seed is None else plain(seed)
    shared = _Job(players[0], players[1] if players[1:] else None, seed, conditions, Form.of(out))
    jobs = (
        replace(shared, seed=derive_seed(seed, "samples", start), count=min(_SAMPLES_PER_JOB, count - start))
        for start in range(0, count, _SAMPLES_PER_JOB)
    )
    with adding_to(out, may_repeat) as sink, closing(run_jobs(_generate, jobs, workers, cluster)) as results:
        for packed, done in results:
            sink.add(packed)
            advance(done)
    return sink.added


def replay_samples(replay: Replay, teams: Sequence[int] = (0, 1)) -> Iterator[Sample]:
    """Each real choice that these teams made, as they saw it."""
    battle = replay.battle()
    name = f"{derive_seed(replay.seed, json.dumps(replay.start)):x}"
    for action in replay.actions:
        team = battle.team_to_act
        view = battle.view(team)
        if team in teams and len(view.legal_actions()) > 1:
            yield Sample(view, action, replay.players[team], name)
        battle.play(action)


def _harvest(player: str | None, winners: bool, form: Form, files: list[Path]) -> tuple[bytes, int]:
    samples: list[Sample] = []
    for replay in map(Replay.load, files):
        winner = replay.outcome.winner if replay.outcome else None
        teams = [t for t in (0, 1) if player in (None, replay.players[t]) and (t == winner or not winners)]
        samples += replay_samples(replay, teams)
    return form.pack(samples), len(samples)


def from_replays(
    paths: Sequence[Path],
    out: Path,
    player: str | None = None,
    winners: bool = False,
    workers: int | None = None,
) -> int:
    """Append the choices in replay files or folders of them, and return how many were new. A bad file adds nothing."""
    files = [file for path in paths for file in (_replays_in(path) if path.is_dir() else [path])]
    jobs = (files[start : start + _REPLAYS_PER_JOB] for start in range(0, len(files), _REPLAYS_PER_JOB))
    parts = list(run_jobs(functools.partial(_harvest, player, winners, Form.of(out)), jobs, workers))
    if not sum(count for _, count in parts):
        raise DataError(
            f"these replays hold no choice by {repr(player) if player else 'anyone'}{' who won' * winners}"
        )
    with adding_to(out, only_new=True) as sink:
        for packed, _ in parts:
            sink.add(packed)
    return sink.added


def _replays_in(folder: Path) -> list[Path]:
    # macOS leaves a hidden "._" twin beside each file on a foreign disk.
    files = sorted(file for file in folder.glob("[!.]*") if file.suffix.lower() == ".json")
    if not files:
        raise DataError(f"{folder}: holds no .json files")
    return files
