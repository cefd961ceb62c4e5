"""A set of rules in words and figures, and what a team comes to under it."""

import functools
from typing import Any

import arena
from arena.content.teams import attributes, open_abilities
from arena.engine.rules.builds import MAX_BORROWED
from arena.engine.state.units import UnitInfo
from arena.engine.state.vocabulary import RANKS, SLOTS, TEAM_SIZE
from arena.server.browser import figures


@functools.lru_cache(maxsize=4)
def catalogue(rules: arena.Rules) -> dict[str, Any]:
    """Abilities and effects are lists by rank."""
    ranks = range(1, RANKS + 1)
    return {
        "rules": rules.digest,
        "ruleset": arena.describe_ruleset(rules),
        "abilities": {name: [_ability(rules, name, rank) for rank in ranks] for name in rules.ability_ids},
        "effects": {name: [_effect(rules, name, rank) for rank in ranks] for name in rules.effect_ids},
        "roles": rules.role_ids,
        "genders": list(rules.source["genders"]),
        "races": {
            race: {
                role: dict(zip(("own", "borrowable"), open_abilities(race, role, rules), strict=True))
                for role in entry["roles"]
            }
            for race, entry in rules.source["races"].items()
        },
        "slots": SLOTS,
        "max_borrowed": MAX_BORROWED,
    }


def _ability(rules: arena.Rules, name: str, rank: int) -> dict[str, Any]:
    described = arena.describe_ability(rules, name, rank)
    del described["useClass"]
    return described | {"effects": [effect["id"] for effect in described["effects"]]}


def _effect(rules: arena.Rules, name: str, rank: int) -> dict[str, Any]:
    return arena.describe_effect(rules, name, rank) | {
        "scales": bool(rules.source["effects"][name].get("mods"))
    }


def _buffs(battle: arena.Battle, unit: UnitInfo) -> dict[str, figures.Figures]:
    """What each buff that the unit can cast would do to its own stats."""
    return {
        effect["id"]: figures.if_gained(battle, unit.index, effect["id"], carried.rank)
        for carried in unit.abilities
        for effect in arena.describe_ability(battle.rules, carried.id, carried.rank)["effects"]
        if effect["kind"] == "buff"
    }


def team_figures(team: dict[str, Any], rules: arena.Rules) -> list[dict[str, Any]]:
    """What each unit of a checked team would start a battle with."""
    battle = arena.new_battle(teams=team, rules=rules)
    pools = ("max_health", "max_mana", "max_energy", "weapon_damage")
    return [
        {
            "attributes": attributes(build, rules),
            **{name: getattr(unit, name) for name in pools},
            **unit.stats,
            "buffs": _buffs(battle, unit),
        }
        for build, unit in zip(team["units"], battle.units[:TEAM_SIZE], strict=True)
    ]
