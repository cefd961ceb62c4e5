"""A labelling session: which position is offered next, and the sample file that the choices go into."""

import hashlib
import itertools
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import orjson

import arena
from arena.ai.learning import samples
from arena.ai.learning.sample_lines import LineReader, open_sample_lines, to_lines
from arena.ai.learning.samples import Form, Sample
from arena.ai.mlp import BEHAVIOUR_NAMES, use_classes
from arena.ai.mlp.matcher import NO_BEHAVIOUR, leading_behaviour
from arena.ai.reasons import reasons
from arena.errors import ArenaError
from arena.league.conditions import Conditions
from arena.league.mistakes.page import POSITIONS
from arena.league.players import blaming
from arena.league.replay import Replay
from arena.lines import pack, read_lines, rewrite
from arena.server.browser.outlook import outlook
from arena.workers.sample_files import map_samples

CHOOSER = "human"
MAX_FIRST = 10_000
# Enough battles in each round that neighbouring positions differ, and that some can be held out in training.
BATTLES_A_ROUND = 12
_LONGEST = 200  # turns, under rules with no limit


class Position(NamedTuple):
    view: arena.View
    battle: str


class _Step(NamedTuple):
    """What Undo takes back: a skip, a label with the `lines` that it added, or one with the sample that it replaced."""

    position: Position
    lines: tuple[bytes, ...] = ()
    replaced: Sample | None = None


def positions_in(path: Path) -> list[Position]:
    """Those of a sample file, or of a folder that `arena mistakes` wrote."""
    file = path / POSITIONS if path.is_dir() else path
    held = itertools.islice(samples.read_samples(file), MAX_FIRST + 1)
    positions = [Position(one.view, one.battle) for one in held if isinstance(one, Sample)]
    if not 0 < len(positions) <= MAX_FIRST:
        raise ArenaError(f"{file}: expected from 1 to {MAX_FIRST:,} positions to label first")
    return positions


def _key(view: arena.View) -> bytes:
    return hashlib.sha256(view.rules.digest.encode() + orjson.dumps(view.to_json(derived=False))).digest()


def _behaviour(sample: Sample | samples.Pair) -> str:
    return leading_behaviour(samples.wanted_scores(sample).tolist())


def _take_stock(stored: Sequence[Sample | samples.Pair]) -> tuple[Counter[str], dict[bytes, arena.Action]]:
    labels = {_key(sample.view): sample.action for sample in stored if isinstance(sample, Sample)}
    return Counter(map(_behaviour, stored)), labels


class Labelling:
    def __init__(
        self,
        path: Path,
        advisers: dict[str, arena.Agent],
        seed: int,
        conditions: Conditions | None = None,
        first: Sequence[Position] = (),
    ) -> None:
        """`advisers` make the suggestions. The first also plays the battles that positions come from, after `first`."""
        self.path, self.advisers, self.conditions = path, advisers, conditions or Conditions.of()
        if Form.of(path) is Form.PARQUET:
            raise ArenaError(
                f"{path}: labels are saved one by one, so they need a .jsonl file and not Parquet"
            )
        self.counts: Counter[str] = Counter()
        self.labels: dict[bytes, arena.Action] = {}
        # It changes with the position, so that a second tab or a double click labels nothing unseen.
        self.number = 0
        self._rng = random.Random(seed)
        self._waiting = list(reversed(first))
        self._done: list[_Step] = []
        # Before the file is made, so that a failing adviser leaves none.
        self._minds(first[0].view) if first else self._deal()
        self._file = open_sample_lines(path)
        for counts, labels in map_samples(_take_stock, [path]):
            self.counts += counts
            self.labels |= labels
        self._advance()

    def _note(self, sample: Sample) -> None:
        self.counts[_behaviour(sample)] += 1
        self.labels[_key(sample.view)] = sample.action

    def _forget(self, sample: Sample) -> None:
        self.counts[_behaviour(sample)] -= 1
        del self.labels[_key(sample.view)]

    def _deal(self) -> None:
        """Play a round of battles, and line up their positions, those where the advisers disagree first."""
        found = []
        for _ in range(BATTLES_A_ROUND):
            seed = self._rng.getrandbits(48)
            battle = self.conditions.battle(seed)
            while not battle.result and battle.turn < _LONGEST:
                view = battle.view(battle.team_to_act)
                advice = [self._advice(name, view) for name in self.advisers]
                if len(view.legal_actions()) > 1:
                    found.append((len(set(advice)) > 1, self._rng.random(), Position(view, f"label-{seed}")))
                battle.play(advice[0])
        self._waiting = [position for *_, position in sorted(found, key=lambda one: one[:2])]

    def _advice(self, adviser: str, view: arena.View) -> arena.Action:
        with blaming(adviser):
            action = self.advisers[adviser].act(view)
        if action not in view.legal_actions():
            raise ArenaError(f"{adviser} chose {action!r:.100}, which is not one of view.legal_actions()")
        return action

    def _minds(self, view: arena.View) -> list[dict[str, Any]]:
        minds = []
        for name, agent in self.advisers.items():
            with blaming(name):
                minds.append({"agent": name, **reasons(agent, view).to_json()})
        return minds

    def _advance(self) -> None:
        while not self._waiting or _key(self._waiting[-1].view) in self.labels:
            if self._waiting:
                self._waiting.pop()
            else:
                self._deal()
        self._offer(self._waiting.pop())

    def _offer(self, position: Position) -> None:
        self.position = position
        self.number += 1

    def _replace(self, sample: Sample) -> Sample:
        """Put a sample in the place of the file's last for the same position, and return that one."""
        reader, key, lines = LineReader(str(self.path)), _key(sample.view), list[bytes]()
        found = None
        for number, line in read_lines(self.path):
            old = reader.read(number, line)
            if isinstance(old, Sample) and _key(old.view) == key:
                found = len(lines), old
            lines.append(line)
        if found is None:
            raise ArenaError(f"{self.path} has been changed by something else; start `arena label` again")
        place, replaced = found
        defined = [] if b'"rule_data"' in lines[place] else [sample.view.rules.digest]
        lines[place : place + 1] = to_lines([sample._replace(battle=replaced.battle)], defined)
        rewrite(self.path, lines)
        self._forget(replaced)
        return replaced

    def choose(self, action: arena.Action) -> None:
        view = self.position.view
        if refusal := view.refusal(action):
            raise refusal
        sample = Sample(view, action, CHOOSER, self.position.battle)
        if _key(view) in self.labels:
            step = _Step(self.position, replaced=self._replace(sample))
        else:
            defined = {done.position.view.rules.digest for done in self._done if done.lines}
            step = _Step(self.position, tuple(to_lines([sample], defined)))
            self._file.append(pack(step.lines, self._file.compressed))
        self._note(sample)
        self._done.append(step)
        self._advance()

    def skip(self) -> None:
        self._done.append(_Step(self.position))
        self._advance()

    def undo(self) -> None:
        if not self._done:
            raise ArenaError("there is nothing to undo")
        position, lines, replaced = self._done[-1]
        if replaced:
            self._replace(replaced)
            self._note(replaced)
        elif lines:
            self._drop(position, lines)
        self._done.pop()
        self._waiting.append(self.position)
        self._offer(position)

    def _drop(self, position: Position, lines: tuple[bytes, ...]) -> None:
        sample = Sample(position.view, self.labels[_key(position.view)], CHOOSER, position.battle)
        if not self._file.take_back(list(lines)):
            raise ArenaError(f"{self.path} has been changed by something else, so its last sample stays")
        self._forget(sample)

    def take(self, replay: Replay, step: int) -> None:
        """Offer a replay's position next. A label for it replaces any that the file has."""
        battle = replay.battle(step)
        if battle.result:
            raise ArenaError("the battle is over there; step back to a decision")
        self._waiting.append(self.position)
        self._offer(Position(battle.view(battle.team_to_act), f"replay-{replay.seed}"))

    def to_json(self) -> dict[str, Any]:
        view = self.position.view
        label = self.labels.get(_key(view))
        return {
            "number": self.number,
            "file": self.path.name,
            "view": view.to_json(),
            **outlook(view, far=False),
            "legal": [
                {"action": action.to_json(), "behaviour": leading_behaviour(use_class)}
                for action, use_class in use_classes(view).items()
            ],
            "minds": self._minds(view),
            "label": label and label.to_json(),
            "counts": {name: self.counts[name] for name in (*BEHAVIOUR_NAMES, NO_BEHAVIOUR)},
            "can_undo": bool(self._done),
        }
