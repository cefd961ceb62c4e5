"""Playing a contest, or the part of it that a stopped run left."""

import secrets
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from arena.errors import DataError
from arena.league.contest.plan import Plan
from arena.league.contest.standings import Standings
from arena.league.contest.store import FILE_NAME, Store, open_store
from arena.league.executor import run_jobs
from arena.league.folders import check_results_folder, new_folder
from arena.league.isolation.pool import hosts
from arena.league.match import Job, play_job


def play_contest(
    plan: Plan,
    folder: Path,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    on_games: Callable[[int], object] = lambda _: None,
) -> Standings:
    """Play the games that `folder` does not hold yet. Without a seed, it picks one that no bot can guess."""
    check_results_folder(folder, "arena-contest")
    with open_store(folder) as store:
        standings = Standings(plan, _seed(store, plan, seed, folder))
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
        store.finish()
    return standings


def _seed(store: Store, plan: Plan, seed: int | None, folder: Path) -> int:
    stored = store.contest()
    if stored is None:
        seed = secrets.randbits(53) if seed is None else seed  # as many bits as JSON's numbers keep
        store.begin(plan.to_json(), seed)
        return seed
    differences = [key for key, value in plan.to_json().items() if stored[0].get(key) != value]
    differences += ["seed"] * (seed not in (None, stored[1]))
    if differences:
        raise DataError(
            f"{folder} holds a contest that differs in its {' and '.join(differences)}; choose another folder"
        )
    return stored[1]


def folder_for(plan: Plan, seed: int | None, runs: Path = Path("runs")) -> Path:
    """The folder of an unfinished run of this very contest, or else a new one."""
    wanted = plan.to_json()
    for file in sorted(runs.glob(f"contest-*/{FILE_NAME}")):
        with suppress(DataError), open_store(file.parent) as store:
            stored = store.contest()
            if stored and stored[0] == wanted and seed in (None, stored[1]) and not stored[2]:
                return file.parent
    return new_folder(runs, "contest")
