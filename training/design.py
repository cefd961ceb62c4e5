"""A user's `NetworkBot` as the trainer sees it: its class, its extra inputs and its module, each tried beforehand."""

import functools
import inspect
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arena.ai.mlp.extra_inputs import located, measure, sizes_of
from arena.ai.mlp.network_bot import NetworkBot, built, usual_weights
from arena.ai.registry import AgentChoice, find_class, make_agent, split_spec, with_options
from arena.api import new_battle
from arena.engine.battle import View
from arena.engine.observation.encoding import encode
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import BEHAVIOURS, FEATURE_COUNT
from arena.errors import DataError
from arena.league.players import player_of


@functools.lru_cache(maxsize=8)
def _found(bot: Any, _run: str) -> tuple[type[NetworkBot], Any]:
    kind, file = find_class(bot) if isinstance(bot, str) else (bot, None)
    if not (inspect.isclass(kind) and issubclass(kind, NetworkBot)) or kind is NetworkBot:
        raise DataError(
            f"{getattr(bot, '__name__', bot)} has no subclass of arena.ai.mlp.NetworkBot to train"
        )
    return kind, file or nullcontext()


@dataclass(frozen=True)
class Design:
    """`bot` is a spec, which other processes can load too, or a class. `sizes` are those of its extra inputs."""

    bot: Any
    sizes: dict[str, int] = field(default_factory=dict)
    run: str = field(default_factory=secrets.token_hex)

    @classmethod
    def of(cls, bot: AgentChoice, rules: Rules) -> "Design":
        """Its inputs are tried on a random battle, so that a fault in one shows before the samples are loaded."""
        if isinstance(bot, str | os.PathLike):
            if options := split_spec(os.fspath(bot))[1]:
                raise DataError(f"{bot}: a bot is trained without options, so leave out {', '.join(options)}")
            bot = player_of(bot, team=False).spec
        design, views = cls(bot), _some_views(rules)
        with design._inside() as kind:
            design.sizes.update(sizes_of(kind.inputs, views[0]))
        design._try_module([[*encode(view), *design.measure(view)] for view in views])
        return design

    @property
    def name(self) -> str:
        return _found(self.bot, self.run)[0].__name__

    @property
    def travels(self) -> bool:
        return isinstance(self.bot, str) or not self.sizes

    @property
    def weights(self) -> Path:
        return usual_weights(_found(self.bot, self.run)[0])

    @contextmanager
    def _inside(self) -> Iterator[type[NetworkBot]]:
        kind, file = _found(self.bot, self.run)
        with file:
            yield kind

    def measure(self, view: View) -> list[float]:
        return measure(_found(self.bot, self.run)[0].inputs, self.sizes, view)

    def module(self) -> Any:
        """With fresh weights, and with any lazy layers filled in."""
        import torch

        count = FEATURE_COUNT + sum(self.sizes.values())
        with self._inside() as kind:
            module = built(kind, count)
        self._scores(module.eval(), torch.zeros(1, count))
        return module

    def playing(self, weights: Path) -> AgentChoice:
        if isinstance(self.bot, str):
            return with_options(self.bot, weights=weights)
        return functools.partial(self.bot, weights=weights)

    def _scores(self, module: Any, inputs: Any) -> Any:
        try:
            scores = module(inputs)
        except Exception as error:
            shape = list(inputs.shape)
            raise DataError(f"{self.name}'s module failed on float32{shape}: {located(error)}") from error
        wanted, given = [len(inputs), BEHAVIOURS], list(getattr(scores, "shape", ())) or type(scores).__name__
        if given != wanted:
            raise DataError(f"{self.name}'s module gave {given}, where scores of shape {wanted} are needed")
        return scores

    def _try_module(self, rows: list[list[float]]) -> None:
        import torch

        with torch.random.fork_rng(devices=[]):
            module = self.module().train()
            scores = self._scores(module, torch.tensor(rows, dtype=torch.float32))
        if not ((scores >= 0) & (scores <= 1)).all():
            raise DataError(
                f"{self.name}'s module gave scores outside 0 to 1; end it with torch.nn.Sigmoid()"
            )
        if not scores.requires_grad:
            raise DataError(f"{self.name}'s module has no parameter that training could change its scores by")
        try:
            scores.sum().backward()
        except RuntimeError as error:
            raise DataError(f"{self.name}'s module has no gradient: {error}") from error


def _some_views(rules: Rules) -> list[View]:
    """From all through a battle, with its deaths and hidden units."""
    battle, agent, views = new_battle(0, "random", rules), make_agent("greedy"), list[View]()
    while not battle.result and len(views) < 200:
        views.append(battle.view(battle.team_to_act))
        battle.play(agent.act(views[-1]))
    return views
