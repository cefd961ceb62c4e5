"""Samples from any AI as teacher, and from replays."""

import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena.abilities.loading import default_rules, rules_needed
from arena.abilities.setups import Teams
from arena.ai.registry import make_agent
from arena.ai.samples import Sample, append_samples, open_samples, to_lines
from arena.engine.dice import derive_seed
from arena.engine.rules import Rules
from arena.league.conditions import Conditions
from arena.league.executor import run_jobs
from arena.league.replay import Replay
from arena.lines import pack

_SAMPLES_PER_JOB = 2000
# One battle in this many is against `random`, or the student would never learn to hunt down a wanderer.
_SPARRING = 4


@dataclass(frozen=True)
class _Job:
    teacher: str
    student: str | None
    seed: int
    conditions: Conditions
    compressed: bool
    count: int = 0


def _lessons(job: _Job) -> Iterator[Sample]:
    for number in itertools.count():
        seed = derive_seed(job.seed, number)
        battle = job.conditions.battle(seed)
        teacher, wanderer = (make_agent(name, derive_seed(seed, name)) for name in (job.teacher, "random"))
        student = make_agent(job.student, derive_seed(seed, "student")) if job.student else None
        wandering_team = seed % (2 * _SPARRING)
        while battle.result is None:
            view = battle.view(battle.team_to_act)
            if view.team == wandering_team or len(view.legal_actions()) == 1:
                battle.play(wanderer.act(view))
                continue
            label = teacher.act(view)
            if error := view.refusal(label):
                raise error
            yield Sample(view, label, job.teacher, f"{seed:x}")
            battle.play(student.act(view) if student else label)


def _generate(job: _Job) -> tuple[bytes, int]:
    return pack(to_lines(itertools.islice(_lessons(job), job.count)), job.compressed), job.count


def generate(
    out: Path,
    count: int,
    teacher: str = "tree",
    student: str | None = None,
    seed: int = 0,
    teams: Teams = None,
    rules: Rules | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    advance: Callable[[int], object] = int,
) -> None:
    """Append `count` of the teacher's choices. With a student, it plays and the teacher only labels."""
    for name in filter(None, (teacher, student)):
        make_agent(name)  # so that a wrong name leaves no empty file
    conditions = Conditions.of(teams, rules)
    file = open_samples(out)
    shared = _Job(teacher, student, seed, conditions, file.compressed)
    jobs = (
        replace(shared, seed=derive_seed(seed, "samples", start), count=min(_SAMPLES_PER_JOB, count - start))
        for start in range(0, count, _SAMPLES_PER_JOB)
    )
    for packed, done in run_jobs(_generate, jobs, workers, cluster):
        file.append(packed)
        advance(done)


def replay_samples(replay: Replay, teams: Sequence[int] = (0, 1)) -> Iterator[Sample]:
    """Each real choice that these teams made, as they saw it."""
    if _has_shipped_rules(replay):
        replay = replace(replay, rules=default_rules())
    battle = replay.battle()
    name = f"{derive_seed(replay.seed, json.dumps(replay.start)):x}"
    for action in replay.actions:
        team = battle.team_to_act
        view = battle.view(team)
        if team in teams and len(view.legal_actions()) > 1:
            yield Sample(view, action, replay.players[team], name)
        battle.play(action)


def _has_shipped_rules(replay: Replay) -> bool:
    """A replay carries only part of the rules; if that part is as shipped, its samples need no copy of it."""
    shipped, carried = default_rules(), rules_needed(replay.rules, replay.start)
    return set(carried["effects"]) <= set(shipped.effect_ids) and carried == rules_needed(
        shipped, replay.start
    )


def from_replays(paths: Sequence[Path], out: Path, player: str | None = None, winners: bool = False) -> int:
    """Append the choices in replay files or folders of them, and return how many. A bad file adds nothing."""
    files = [file for path in paths for file in (sorted(path.glob("*.json")) if path.is_dir() else [path])]
    samples: list[Sample] = []
    for replay in map(Replay.load, files):
        winner = replay.outcome.winner if replay.outcome else None
        teams = [t for t in (0, 1) if player in (None, replay.players[t]) and (t == winner or not winners)]
        samples += replay_samples(replay, teams)
    append_samples(out, samples)
    return len(samples)
