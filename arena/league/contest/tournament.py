"""Playing a contest, or the part of it that a stopped run left."""

import secrets
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from arena.errors import DataError
from arena.league.contest.plan import Plan
from arena.league.contest.standings import Standings
from arena.league.contest.store import FILE_NAME, Store, open_store
from arena.league.hosts import hosts
from arena.league.match import Job, play_job
from arena.numbers import plain
from arena.outputs import claim_folder, new_folder
from arena.workers.executor import run_jobs


def play_contest(
    plan: Plan,
    folder: Path,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    on_games: Callable[[int], object] = lambda _: None,
    on_resuming: Callable[[], object] = lambda: None,
) -> Standings:
    """Play the games that `folder` does not hold yet. Without a seed, it picks one that no bot can guess."""
    claim_folder(folder, FILE_NAME)
    with open_store(folder) as store:
        is_begun = store.contest() is not None
        standings = Standings(plan, _seed(store, plan, plain(seed), folder))
        if is_begun:
            on_resuming()
        for fixture, game in store.games():
            standings.add(fixture, game)
        on_games(standings.played)
        held = {fixture: len(games) for fixture, games in standings.games.items()}
        left = [(fixture, numbers) for fixture, numbers in plan.schedule() if numbers.start >= held[fixture]]
        left = [] if standings.is_settled else left
        jobs = (Job(standings.pairings[fixture], numbers) for fixture, numbers in left)
        with closing(hosts), closing(run_jobs(play_job, jobs, workers, cluster if left else None)) as results:
            for (fixture, _), games in zip(left, results, strict=False):
                store.add(fixture, games)
                for game in games:
                    standings.add(fixture, game)
                on_games(len(games))
                if standings.is_settled:
                    break
        store.finish(standings.seed)
    return standings


def _seed(store: Store, plan: Plan, seed: int | None, folder: Path) -> int:
    stored = store.contest(seed)
    if stored is None:
        chosen = secrets.randbits(53) if seed is None else seed  # as many bits as JSON's numbers keep
        store.begin(plan.to_json(), chosen, seed is not None)
        return chosen
    differences = plan.differences(stored[0], store.changed_at) + ["seed"] * (seed not in (None, stored[1]))
    if differences:
        raise DataError(
            f"{folder} holds a contest that differs in its {' and '.join(differences)}; choose another folder"
        )
    if stored[1] is None:
        raise DataError(
            f"{folder}: its secret seed is kept by the account that began it; resume it from there"
        )
    return stored[1]


def folder_for(plan: Plan, seed: int | None, runs: Path = Path("runs")) -> Path:
    """The folder of an unfinished run of this very contest, or else a new one."""
    for file in sorted(runs.glob(f"contest-*/{FILE_NAME}")):
        with suppress(DataError), open_store(file.parent) as store:
            stored = store.contest(seed)
            if stored and not stored[2]:
                _seed(store, plan, seed, file.parent)
                return file.parent
    return new_folder(runs, "contest")
