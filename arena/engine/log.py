"""The combat log: the kernel's raw events as typed ones, filtered for whoever is watching."""

from collections.abc import Iterator, Sequence
from typing import Any

from arena.engine import events
from arena.engine.events import Event
from arena.engine.scratch import this_thread
from arena.engine.standing import Result
from arena.engine.state import work
from arena.engine.state.records import SIDE, new_state
from arena.engine.state.rule_set import Rules
from arena.engine.state.units import unit_name
from arena.engine.state.vocabulary import (
    INVISIBLE,
    NONE,
    POOL_NAMES,
    RANKS,
    REASON_NAMES,
    REVEALED,
    TEAM_SIZE,
)

_PLAIN = {
    work.TURN_ENDED: (events.TurnEnded, "{} ends its turn"),
    work.BUMPED: (events.Bumped, "{} runs into something unseen"),
    work.FIZZLED: (events.Fizzled, "{} cannot get there, and the ability fizzles"),
    work.LUCKY: (events.Lucky, "{} is lucky and pays no energy"),
    work.DIED: (events.Died, "{} dies"),
    work.OVERFLOWED: (events.Overflowed, "Too much happens to {} at once, and the rest is dropped"),
}
_AVOIDED = {
    work.MISSED: (events.Missed, "{1} misses {0}"),
    work.DODGED: (events.Dodged, "{0} dodges"),
    work.IMMUNE: (events.Unharmed, "{0} is unharmed"),
}
_MOVES = ("moves", "jumps", "charges", "is pulled", "is knocked back")
_MARKS = (
    (work.CRITICAL, "critical"),
    (work.BLOCKED, "blocked"),
    (work.REDIRECTED, "redirected"),
    (work.REFLECTED, "reflected"),
)
_SHOW_A_CELL = (work.MOVED, work.BUMPED, work.FIZZLED)


class Events(Sequence[Event]):
    """All that one action caused, hidden things included; `seen_by` gives a team's share.

    It holds the battle as it was, and plays the action again, with the log on, when first read.
    """

    __slots__ = ("_cause", "_played")

    def __init__(self, cause: tuple[bytes, Rules, int, float]) -> None:
        self._cause = cause

    def _decoded(self) -> list[tuple[Event, Event | None]]:
        """Each event, beside what is left of it for those outside its unit's team."""
        if not hasattr(self, "_played"):
            before, rules, code, roll = self._cause
            state = new_state(before)
            raw = this_thread.scratch.log(state, rules, code, roll)
            roles = state["units"]["role"][0].tolist()
            names = [unit_name(rules.role_ids[role], index) for index, role in enumerate(roles)]
            decoded = [_decode(rules, names, entry) for entry in raw]
            self._played = [
                (event, _as_others_see(event, kind, traits, names))
                for event, (kind, _, _, _, _, traits, *_) in zip(decoded, raw, strict=True)
                if event
            ]
        return self._played

    def seen_by(self, team: int | None) -> list[Event]:
        """What this team may know of it; None for a spectator."""
        seen = (whole if whole.unit // TEAM_SIZE == team else public for whole, public in self._decoded())
        return [event for event in seen if event]

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]

    def __iter__(self) -> Iterator[Event]:
        return (event for event, _ in self._decoded())

    def __len__(self) -> int:
        return len(self._decoded())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __str__(self) -> str:
        return "\n".join(map(str, self))

    def __repr__(self) -> str:
        return repr(list(self))


def _as_others_see(event: Event, kind: int, traits: int, names: list[str]) -> Event | None:
    if kind == work.READY and not traits & REVEALED:
        return None
    if traits & INVISIBLE and kind == work.CAST:
        return events.Cast(event.unit, None, None, None, text=f"{names[event.unit]} does something unseen")
    return None if traits & INVISIBLE and kind in _SHOW_A_CELL else event


def _decode(rules: Rules, names: list[str], raw: tuple[int, ...]) -> Event | None:
    kind, unit, source, how, which, _, amount, _ = raw
    name = names[unit]
    if kind in _PLAIN:
        plain, words = _PLAIN[kind]
        return plain(unit, text=words.format(name))
    if kind in _AVOIDED:
        avoided, words = _AVOIDED[kind]
        return avoided(unit, source, text=words.format(name, names[source]))
    if kind == work.TURN_BEGAN:
        return events.TurnBegan(unit, amount, text=f"Turn {amount + 1}: {name}")
    if kind == work.MOVED:
        x, y = divmod(which, SIDE)
        return events.Moved(unit, (x, y), work.MOVE_NAMES[how], text=f"{name} {_MOVES[how]} to {x},{y}")
    if kind == work.CAST:
        ability, rank = rules.ability_at(which)
        target = "" if source == unit else f" on {names[source]}"
        target += "" if amount == NONE else " at {},{}".format(*divmod(amount, SIDE))
        return events.Cast(
            unit, ability, rank, source, text=f"{name} uses {rules.ability_name(ability)}{target}"
        )
    if kind == work.SCORCHED:
        return events.Scorched(unit, amount, text=f"{name} takes {amount} damage from the burning ground")
    if kind == work.READY:
        ability, _ = rules.ability_at(which)
        return events.AbilityReady(
            unit, ability, text=f"{name}'s {rules.ability_name(ability)} is ready early"
        )
    if kind == work.ENDED:
        result = Result(None if source == NONE else source, REASON_NAMES[how])
        return events.BattleEnded(unit, *result, text=str(result))
    if kind in (work.GAINED, work.REFUSED, work.LOST):
        return _decode_effect(rules, name, kind, unit, source, how, which, amount)
    # A pulse that restores nothing is not worth a line.
    if amount == 0 and which != NONE and kind != work.DAMAGED:
        return None
    return _decode_amount(rules, name, kind, unit, source, how, which, amount)


def _decode_effect(
    rules: Rules, name: str, kind: int, unit: int, source: int, how: int, row: int, amount: int
) -> Event:
    effect = rules.effect_ids[row // RANKS]
    title = rules.effect_name(effect)
    if kind == work.REFUSED:
        return events.EffectRefused(unit, effect, text=f"{title} does not take hold on {name}")
    if kind == work.LOST:
        loss = work.LOSS_NAMES[how]
        text = f"{name} loses {'a stack of ' if amount else ''}{title} ({loss})"
        return events.EffectLost(unit, effect, loss, amount, text=text)
    stacks = f" ×{how}" if how > 1 else ""
    lasting = f" for {amount} turn{'s' * (amount > 1)}" if amount else ""
    text = f"{name} gets {title}{stacks}{lasting}"
    return events.EffectGained(unit, source, effect, row % RANKS + 1, amount, how, text=text)


def _decode_amount(
    rules: Rules, name: str, kind: int, unit: int, source: int, how: int, row: int, amount: int
) -> Event:
    effect = None if row == NONE else rules.effect_ids[row // RANKS]
    cause = f" from {rules.effect_name(effect)}" if effect else ""
    if kind == work.RESTORED:
        return events.Restored(
            unit, POOL_NAMES[how], amount, text=f"{name} regains {amount} {POOL_NAMES[how]}{cause}"
        )
    if kind == work.BURNED:
        return events.ManaBurned(unit, amount, text=f"{name} loses {amount} mana{cause}")
    marks = f" ({', '.join(word for flag, word in _MARKS if how & flag)})" if how else ""
    flags = [bool(how & flag) for flag, _ in _MARKS]
    if kind == work.HEALED:
        return events.Healed(
            unit, source, amount, effect, flags[0], text=f"{name} heals {amount}{cause}{marks}"
        )
    return events.Damaged(
        unit, source, amount, effect, *flags, text=f"{name} takes {amount} damage{cause}{marks}"
    )
