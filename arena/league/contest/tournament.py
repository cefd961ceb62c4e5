"""Playing a contest, the part of it that a stopped run left, or a league's next round."""

import secrets
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from arena.errors import DataError
from arena.league.contest.logs import save_log
from arena.league.contest.plan import Plan, differences, versions
from arena.league.contest.rounds import Stage, changes, put_away, read_stages
from arena.league.contest.standings import Standings
from arena.league.contest.store import FILE_NAME, Round, Store, open_store
from arena.league.contest.tables import changes_line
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
    on_news: Callable[[str], object] = lambda _: None,
) -> Standings:
    """Play the games that `folder` does not hold yet. If bots have changed since its last round, that is a new one.

    Without a seed, a round gets one that no bot can guess. `on_news` is told if the folder holds games already.
    """
    claim_folder(folder, FILE_NAME)
    with open_store(folder) as store:
        is_resumed = _enter_round(store, plan, plain(seed), folder)
        standings = Standings(plan, read_stages(store, store.rounds(plain(seed))))
        stage = standings.stages[-1]
        if is_resumed or stage.round.number > 1:
            on_news(f"Resuming from {folder}." if is_resumed else _news(standings.stages))
        for fixture, game in store.games(stage.round.number):
            standings.add(fixture, game)
        on_games(standings.played)
        held = {fixture: len(standings.games[fixture]) for fixture in stage.fresh if not standings.is_settled}
        left = [job for job in plan.schedule() if job[0] in held and job[1].start >= held[job[0]]]
        jobs = (Job(standings.pairings[fixture], numbers) for fixture, numbers in left)
        with closing(hosts), closing(run_jobs(play_job, jobs, workers, cluster if left else None)) as results:
            for (fixture, _), games in zip(left, results, strict=False):
                for game in games:
                    standings.add(fixture, game)
                    for player, path in enumerate(standings.log_paths(fixture, game)):
                        save_log(folder / path, game, player)
                store.add(stage.round.number, fixture, games)
                on_games(len(games))
                if standings.is_settled:
                    break
        store.update(stage.round._replace(is_finished=True), reveal=True)
    return standings


def _last_round(store: Store, plan: Plan, seed: int | None) -> tuple[Round, bool] | None:
    """And whether it is of this very plan."""
    if not (rounds := store.rounds(seed)):
        return None
    old, new = plan.as_of_today(rounds[-1].plan, rounds[-1].began_at), plan.to_json()
    is_same = [*versions(old).values(), old["challengers"]] == [*versions(new).values(), new["challengers"]]
    return rounds[-1]._replace(plan=old), is_same and not differences(old, new)


def _enter_round(store: Store, plan: Plan, seed: int | None, folder: Path) -> bool:
    """Whether it was begun before."""
    if found := _last_round(store, plan, seed):
        last, is_same = found
        if faults := differences(last.plan, plan.to_json()) + ["seed"] * (
            is_same and seed not in (None, last.seed)
        ):
            raise DataError(
                f"{folder} holds a contest that differs in its {' and '.join(faults)}; choose another folder"
            )
        if last.seed is None:
            raise DataError(
                f"{folder}: its secret seed is kept by the account that began it; resume it from there"
            )
        store.update(last, reveal=last.is_finished or not is_same)
        if is_same:
            return True
        put_away(folder, last.number)
    # The last round's seed has been shown, so a bot that was handed in since could know its dice.
    chosen = secrets.randbits(53) if seed is None else seed  # as many bits as JSON's numbers keep
    store.begin(plan.to_json(), chosen, seed is not None)
    return False


def _news(stages: list[Stage]) -> str:
    now = stages[-1]
    fresh, every = (len({fixture[:2] for fixture in fixtures}) for fixtures in (now.fresh, now.series))
    changed = changes_line(changes(stages[-2].round, now.round))
    return f"Round {now.round.number} ({changed}): {fresh:,} of {every:,} pairings to play."


def folder_for(plan: Plan, seed: int | None, runs: Path = Path("runs")) -> Path:
    """The folder of an unfinished run of this very contest, or else a new one."""
    for file in sorted(runs.glob(f"contest-*/{FILE_NAME}")):
        with suppress(DataError), open_store(file.parent) as store:
            last, is_same = _last_round(store, plan, seed) or (None, False)
            if (
                last
                and is_same
                and not last.is_finished
                and last.seed is not None
                and seed in (None, last.seed)
            ):
                return file.parent
    return new_folder(runs, "contest")
