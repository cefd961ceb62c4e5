"""Commands that show why an agent plays as it does: `arena explain` and `arena mistakes`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.cli import options
from arena.cli.app import app
from arena.errors import DataError


@app.command()
def explain(
    agent: options.AgentSpec,
    file: Annotated[
        Path | None, typer.Argument(help="A replay or a position file. [default: a fresh battle]")
    ] = None,
    step: Annotated[
        int | None, typer.Option(min=0, help="In a replay: after this many actions. [default: 0]")
    ] = None,
    turn: Annotated[
        int,
        typer.Option(min=0, help="Go on to this turn first: by the replay, or else by the agent's own play."),
    ] = 0,
    tree: Annotated[bool, typer.Option("--tree", help="Draw the tree that it searched.")] = False,
    seed: options.Seed = 0,
    data: options.Data = None,
    ruleset: Annotated[
        str | None,
        typer.Option(help="arena, classic or a ruleset file. A replay has its own. [default: arena]"),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Show what an agent would do in a position or at a step of a replay, and why."""
    import arena
    from arena.ai.reasons import reasons
    from arena.files import read_json
    from arena.league.players import blaming
    from arena.league.replay import Replay
    from arena.workers.chance import BotChance
    from arena.workers.forfeit import printable

    content, played, earlier = file and read_json(file), None, list[arena.View]()
    with blaming(agent), redirect_stdout(sys.stderr), BotChance(seed).lent():
        player: Any = arena.make_agent(agent, seed)
        if tree and not hasattr(player, "show_tree"):
            raise DataError(f"{agent} searches no tree")
        if isinstance(content, dict) and "actions" in content:
            replay = Replay.from_json(content, str(file))
            if data or (ruleset and ruleset.lower() != replay.rules.ruleset):
                raise DataError(f"{file} has its own rules, so leave out --ruleset and --data")
            step = _step_of(replay, step, turn)
            (view, earlier), played = replay.decision(step), next(iter(replay.actions[step:]), None)
        elif step is not None:
            raise DataError(f"--step counts the actions of a replay, and {file or 'a fresh battle'} is none")
        else:
            rules = arena.load_rules(data, ruleset=ruleset or "arena")
            start = arena.load_position(file, seed, rules) if file else arena.new_battle(seed, rules=rules)
            view = _played_on(start, player, turn)
        explanation = reasons(player, view, earlier)
        shown = player.show_tree(view) if tree else str(explanation)
    if as_json:
        print(json.dumps(explanation.to_json() | {"played": played and played.to_json()}))
    else:
        print(
            f"{view}\n\n{printable(str(shown), sys.maxsize)}" + f"\n\nIn the replay: {played}" * bool(played)
        )


def _step_of(replay: Any, step: int | None, turn: int) -> int:
    if not turn:
        return step or 0
    if step is not None:
        raise DataError("give --step or --turn, not both")
    for number, (_, _, after) in enumerate(replay.steps(), 1):
        if after.turn >= turn:
            return number
    raise DataError(f"the replay ends before turn {turn}")


def _played_on(battle: Any, player: Any, turn: int) -> Any:
    from arena.league.match import play_battle

    actions = play_battle(battle, [player, player])
    while battle.turn < turn and next(actions, None):
        pass
    if battle.result:
        raise DataError(f"there is nothing to decide: after {battle.turn} turns, {battle.result}")
    return battle.view(battle.team_to_act)


@app.command()
def mistakes(
    agent: options.AgentSpec,
    against: Annotated[str, typer.Option(metavar="AGENT", help="Its opponent.")] = "tree",
    games: Annotated[int, typer.Option(min=1, max=10_000, help="Games to play and judge.")] = 20,
    top: Annotated[int, typer.Option(min=1, max=1000, help="How many decisions to keep.")] = 40,
    boards: Annotated[int, typer.Option(min=0, help="How many of them to draw in the terminal.")] = 3,
    out: Annotated[Path | None, typer.Option(help="The results' folder. [default: runs/mistakes-N]")] = None,
    seed: options.Seed = 0,
    teams: options.OwnTeams = None,
    map: options.MapOption = "classic",
    data: options.Data = None,
    ruleset: options.Ruleset = "arena",
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.AsJson = False,
) -> None:
    """Play an agent, and report its costliest decisions as the champion judges them."""
    import shlex

    from arena.content.rules import load_rules
    from arena.league.match import pairing_of
    from arena.league.mistakes import audit, page
    from arena.outputs import claim_folder, new_folder

    pairing = pairing_of(agent, against, seed, teams, load_rules(data, ruleset=ruleset), map, bool(cluster))
    if out:
        claim_folder(out)
    with redirect_stdout(sys.stderr), options.progress_bar(f"Judging {agent}", games) as advance:
        found = audit.audit(pairing, games, top, workers, cluster, advance)
    folder = out or new_folder(Path("runs"), "mistakes")
    page.save_audit(found, folder)
    if as_json:
        print(json.dumps(found.to_json() | {"folder": str(folder)}))
        return
    print(f"{agent} against {against}: {found.tally}\n{page.summary(found)}")
    for heading, groups in found.groups.items():
        print()
        options.print_table(*page.group_table(heading, groups[: page.SHOWN_GROUPS], games))
    for place, one in enumerate(found.costliest[:boards], 1):
        words = ["arena", "explain", agent, str(folder / one.replay_name), "--step", str(one.step)]
        print(f"\n{place}. {page.caption(one)}\n{one.view}\n{shlex.join(words)}")
    print(f"\nReport: {folder / 'report.html'}")
    if found.costliest:
        print(f"Label them: arena label labels.jsonl --first {shlex.quote(str(folder))}")
