"""Runs matches: checks each action, stores it, and only then tells anyone. No node owns a match."""

import asyncio
import logging
import time
from typing import Any

import arena
from arena.content.rules import stored_rules
from arena.server import metrics
from arena.server.background import Background
from arena.server.bots import Bots
from arena.server.match import Match
from arena.server.refusals import Code, RefusedError
from arena.server.sessions import Sessions, tell
from arena.server.settings import Settings
from arena.server.store import matches, moves, presence, settling
from arena.server.store.database import Database
from arena.server.store.matches import Stored
from arena.server.store.moves import END_TURN, Cause, Move

log = logging.getLogger(__name__)


class Referee:
    def __init__(
        self,
        db: Database,
        sessions: Sessions,
        bots: Bots,
        background: Background,
        settings: Settings,
        rules: arena.Rules,
    ) -> None:
        self.cache: dict[str, Match] = {}
        self._db, self._sessions, self._bots = db, sessions, bots
        self._background, self._settings = background, settings
        self._rule_sets = {rules.digest: rules}
        self._loading: dict[str, asyncio.Task[Match]] = {}
        self._attending: set[str] = set()
        self._idle: set[str] = set()

    # Following the database

    async def rules_for(self, digest: str) -> arena.Rules:
        """The rules that a match began under, which need not be this node's."""
        if digest not in self._rule_sets:
            data = await self._db.read(matches.rule_data, digest)
            self._rule_sets[digest] = await asyncio.to_thread(stored_rules, data)
        return self._rule_sets[digest]

    async def get(self, match_id: str, *, announce: bool = False) -> Match:
        """Live matches stay cached, and their updates reach this node's clients from then on."""
        if match := self.cache.get(match_id):
            return match
        if match_id not in self._loading:
            self._loading[match_id] = task = asyncio.create_task(self._load(match_id, announce))
            task.add_done_callback(lambda _: self._loading.pop(match_id))
            # Its waiters may all be cancelled, and asyncio then logs a failure that nobody has read.
            task.add_done_callback(lambda _: task.cancelled() or task.exception())
        return await asyncio.shield(self._loading[match_id])

    async def _load(self, match_id: str, announce: bool) -> Match:
        stored = await self._db.read(matches.load, match_id)
        match = Match(stored, await self.rules_for(stored.row.rules))
        if announce:
            self._publish(match)
        self._catch_up(match, stored, publish=announce)
        if match.result is None:
            self.cache[match_id] = match
        return match

    def _catch_up(self, match: Match, stored: Stored, *, publish: bool) -> None:
        for move in stored.moves:
            if move.seq == match.seq:
                match.deadline = move.deadline  # An outage may have moved it.
                continue
            events = match.play(move)
            if move is stored.moves[-1] and stored.row.ended_at is not None:
                match.end(stored)
                self._drop(match.id)
            if publish:
                self._publish(match, events)

    async def _refresh(self, match: Match) -> None:
        """Call with the match's lock held."""
        self._catch_up(match, await self._db.read(matches.load, match.id, match.seq), publish=True)

    async def current(self, match_id: str) -> Match:
        """The match as the database has it now."""
        followed = self.follows(match_id)
        match = await self.get(match_id)
        if followed:
            async with match.lock:
                await self._refresh(match)
        return match

    def follows(self, match_id: str) -> bool:
        return match_id in self.cache or match_id in self._loading

    async def reach(self, match_id: str, seq: int) -> None:
        """Act on a hint."""
        match = await self.get(match_id)
        async with match.lock:
            if match.seq < seq:
                await self._refresh(match)

    async def announce(self, match_id: str, *, attend: bool) -> None:
        match = await self.get(match_id, announce=True)
        if not match.announced:
            self._publish(match)
        if attend and match.waits_for_server:
            self._attend_soon(match_id, refresh=False)

    async def recheck(self) -> None:
        """Make up for lost hints, and forget matches that nobody here plays or watches."""
        sessions = self._sessions
        idle = {
            match.id
            for match in self.cache.values()
            if not (
                any(map(sessions.of, match.users)) or match.id in sessions.watchers or match.lock.locked()
            )
        } - self._attending
        # Only if idle twice running, so that a match just loaded for a spectator stays.
        for match_id in idle & self._idle:
            self._drop(match_id)
        self._idle = idle - self._idle
        if self.cache:
            for match_id, seq in await self._db.read(moves.latest, list(self.cache)):
                if match_id in self.cache and self.cache[match_id].seq < seq:
                    self._background.spawn(self.reach(match_id, seq))

    def _drop(self, match_id: str) -> None:
        self.cache.pop(match_id, None)
        self._bots.forget(match_id)

    def _publish(self, match: Match, events: Any = None) -> None:
        match.announced = True
        sessions = self._sessions
        for team, user_id in enumerate(match.users):
            if seated := sessions.of(user_id):
                tell(seated, "match:update", match.update(team, match.told(events, team)))
        if watchers := sessions.watchers.get(match.id):
            spectators = [session for session in watchers if session.user_id not in match.users]
            tell(spectators, "match:update", match.update(None, match.told(events, None)))

    # What players do

    async def seat(self, match_id: str, user_id: str) -> tuple[Match, int]:
        match = self.cache.get(match_id) or await self.get(match_id)
        team = match.team_of(user_id)
        if team is None:
            raise RefusedError(Code.NOT_IN_MATCH, "you are not playing in this match")
        return match, team

    async def act(self, match: Match, team: int, seq: int, action: arena.Action) -> bool:
        """Return once `action` is stored as the one after `seq`: True if by this call, not an earlier one."""
        async with match.lock:
            if seq > match.seq:
                await self._refresh(match)
            if seq == match.seq:
                if match.result is not None:
                    raise RefusedError(Code.MATCH_OVER, "this match is over")
                if team != match.battle.team_to_act:
                    raise RefusedError(Code.NOT_YOUR_TURN, "it is not your turn")
                if await self._play(match, action, Cause.CHOICE):
                    return True
        if seq < match.seq:
            stored = await self._db.read(moves.at, match.id, seq + 1)
            # Comparing the team too, or a player could test guesses at the opponent's hidden moves.
            if (stored.team, stored.action) == (team, str(action)):
                return False
        raise RefusedError(Code.STALE, f"the match is at seq {match.seq}, not {seq}")

    async def call_off(self, match: Match, team: int | None, result: arena.Result) -> None:
        """End a match outside the rules of battle."""
        async with match.lock:
            while match.result is None:
                if await self._end(match, team, result):
                    return
        raise RefusedError(Code.MATCH_OVER, "this match is over")

    async def _play(self, match: Match, action: arena.Action, cause: Cause) -> bool:
        """False, with the match refreshed, if another node was first. Call with the lock held."""
        before = match.battle
        battle = before.copy()
        try:
            events = battle.play(action)
        except arena.IllegalActionError as error:
            raise RefusedError(Code.ILLEGAL_ACTION, str(error)) from None
        same_turn = battle.turn == before.turn
        deadline = match.deadline if same_turn else time.time() + self._settings.turn_seconds
        due_at = matches.clock(battle, match.bots, deadline, match.pace)
        move = Move(match.id, match.seq + 1, before.team_to_act, str(action), cause.value, deadline, due_at)
        if battle.result is not None:
            return await self._finish(match, move, battle.result)
        if not await self._db.append(move):
            await self._refresh(match)
            return False
        metrics.ACTIONS.inc()
        match.battle = battle
        match.note(move)
        self._publish(match, events)
        if match.waits_for_server:
            self._attend_soon(match.id, refresh=False)
        return True

    async def _end(self, match: Match, team: int | None, result: arena.Result) -> bool:
        move = Move(match.id, match.seq + 1, team, None, Cause.ENDING.value, match.deadline, match.deadline)
        return await self._finish(match, move, result)

    async def _finish(self, match: Match, last: Move, result: arena.Result) -> bool:
        finished = await self._db.write(settling.finish, last, result)
        if finished:
            metrics.ACTIONS.inc()
            metrics.FINISHED.labels(result.reason).inc()
            log.debug("match %s ended: %s, winner %s", match.id, result.reason, result.winner)
        await self._refresh(match)
        return finished

    # What the server does: bots' turns, stunned units' turns, and clocks

    async def attend_due(self) -> None:
        for match_id in await self._db.read(moves.due, time.time()):
            self._attend_soon(match_id, refresh=True)

    def _attend_soon(self, match_id: str, *, refresh: bool) -> None:
        if match_id not in self._attending:
            self._attending.add(match_id)
            self._background.spawn(self._attend(match_id, refresh))

    async def _attend(self, match_id: str, refresh: bool) -> None:
        """Several nodes may do this at once: whoever stores the next seq first carries on."""
        try:
            match = await (self.current(match_id) if refresh else self.get(match_id))
            while match.result is None and await self._step(match):
                pass
        finally:
            self._attending.discard(match_id)

    async def _step(self, match: Match) -> bool:
        seq, team = match.seq, match.battle.team_to_act
        action, cause = END_TURN, Cause.CLOCK
        if match.waits_for_server:
            earliest = time.monotonic() + match.pace
            agent = match.agents[team]
            if match.battle.must_pass or agent is None:
                cause = Cause.STUN
            elif (choice := await self._bots.decide(match, team, agent)) is not None:
                action, cause = choice, Cause.CHOICE
            await asyncio.sleep(earliest - time.monotonic())
        elif time.time() < match.deadline:
            return False
        async with match.lock:
            if match.seq != seq:
                # A player here passed their own stunned turn, perhaps, and left the next one to us.
                return True
            if cause is Cause.CLOCK and await self._deserves_grace(match, team):
                deadline = time.time() + self._settings.turn_seconds
                await self._db.append(
                    Move(match.id, seq + 1, team, None, Cause.GRACE.value, deadline, deadline)
                )
                await self._refresh(match)
                return True
            if cause is Cause.CLOCK and match.missed_turns[team] + 1 >= self._settings.missed_turns:
                both_left = match.missed_turns[1 - team] > 0
                return await self._end(
                    match, team, arena.Result(None if both_left else 1 - team, "abandoned")
                )
            return await self._play(match, action, cause)

    async def _deserves_grace(self, match: Match, team: int) -> bool:
        user_id = match.users[team]
        if user_id is None or match.has_had_grace[team] or self._sessions.of(user_id):
            return False
        return not await self._db.read(presence.has, user_id)
