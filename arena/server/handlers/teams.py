"""Teams, which the server checks whenever a client names one."""

from typing import Any

import arena
from arena.content.teams import team_fault
from arena.errors import DataError
from arena.server import messages, replies
from arena.server.hooks import event
from arena.server.node import Node
from arena.server.refusals import Code, RefusedError
from arena.server.sessions import Session
from arena.server.store import accounts
from arena.server.store.matches import Choice, choice_fault


def _checked(node: Node, team: dict[str, Any]) -> dict[str, Any]:
    try:
        return arena.check_team(team, node.rules)
    except DataError as error:
        raise RefusedError(Code.BAD_TEAM, str(error)) from None


def choose_team(node: Node, choice: Choice) -> Choice:
    """A client's `team`, checked, in the form that is stored with a seat."""
    if isinstance(choice, dict):
        return _checked(node, choice)
    if fault := choice_fault(choice, node.rules):
        raise RefusedError(Code.BAD_TEAM, fault)
    return choice


@event("teams:list", messages.Empty, replies.Teams, cost=2)
async def list_teams(node: Node, session: Session, _: messages.Empty) -> dict[str, Any]:
    """Your saved teams and the presets. To play a saved team, send it as `team`."""
    teams = await node.db.read(accounts.saved_teams, session.user_id)
    forbidden = {team["name"]: fault for team in teams if (fault := team_fault(team, node.rules))}
    return {"teams": teams, "forbidden": forbidden, "presets": node.rules.presets}


@event("teams:save", messages.SaveTeam, replies.SavedTeam, cost=2)
async def save(node: Node, session: Session, message: messages.SaveTeam) -> dict[str, Any]:
    """Check a team and keep it under its `name`, in place of any other of that name. Up to 50."""
    team = _checked(node, message.team)
    team["name"] = messages.parse(messages.Rename, {"name": team["name"]}).name
    await node.db.write(accounts.save_team, session.user_id, team, message.replace)
    return {"team": team}


@event("teams:delete", messages.DeleteTeam)
async def delete(node: Node, session: Session, message: messages.DeleteTeam) -> None:
    """Delete a saved team."""
    if not await node.db.write(accounts.delete_team, session.user_id, message.name):
        raise RefusedError(Code.NOT_FOUND, f"you have no team called {message.name}")
