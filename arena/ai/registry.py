"""Agents by name: the shipped ones, installed ones, and any class in a file or module."""

import functools
import importlib.metadata
import inspect
import os
import pkgutil
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

from pydantic import BaseModel, ConfigDict, create_model

from arena.ai.agent import Agent
from arena.ai.bot_files import BotFile, load_bot_file
from arena.checking import check, known
from arena.errors import ArenaError, DataError
from arena.files import FilePath
from arena.numbers import plain

type AgentChoice = FilePath | Agent | Callable[..., Agent]

ENTRY_POINT_GROUP = "arena.agents"
OWN_TEAM = "own_team"  # an option that any agent takes, and that only the referee reads
_OPTION = re.compile(r"[:,]\s*([A-Za-z_]\w*)\s*=")


class AgentError(ArenaError):
    """An agent could not be loaded."""


class Shipped(NamedTuple):
    """A shipped agent. `play_style` names the bounded options that a stranger may set."""

    target: str
    summary: str
    play_style: tuple[str, ...] = ()

    def settings_schema(self) -> dict[str, Any]:
        return _options_model(pkgutil.resolve_name(self.target), self.play_style).model_json_schema()


class Level(NamedTuple):
    """A difficulty to offer players. `elo` is measured from `greedy`."""

    name: str
    agent: str
    settings: dict[str, Any]
    elo: int


AGENTS = {
    "random": Shipped("arena.ai.random_agent:RandomAgent", "Any legal action, uniformly."),
    "novice": Shipped("arena.ai.novice:NoviceAgent", "Greedy, but it overlooks things.", ("slip",)),
    "greedy": Shipped(
        "arena.ai.tree.agent:GreedyAgent", "The best single action by the evaluation function."
    ),
    "tree": Shipped(
        "arena.ai.tree.agent:TreeAgent", "Searches the action sequences of its own turn.", ("nodes",)
    ),
    "mlp": Shipped("arena.ai.mlp.agent:MlpAgent", "A perceptron that picks among seven behaviours."),
    "cart": Shipped(
        "arena.ai.tree.cart:CartAgent", "A learned decision tree that picks among seven behaviours."
    ),
    "tactician": Shipped(
        "arena.ai.tactician.agent:TacticianAgent",
        "Reads influence maps and picks a target for the team.",
        ("goal", "worth", "combat", "defence", "offence"),
    ),
    "planner": Shipped(
        "arena.ai.planner.agent:PlannerAgent",
        "Solves each turn as an integer programme.",
        ("damage", "survival", "control"),
    ),
    "champion": Shipped(
        "arena.ai.champion.agent:ChampionAgent",
        "Searches across turns with a self-taught value network.",
        ("nodes",),
    ),
    "fsm": Shipped(
        "arena.ai.fsm:FsmAgent", "An evolved state machine that answers the opponent's last behaviour."
    ),
}

# Measured as in docs/champion.md.
LEVELS = (
    Level("beginner", "novice", {"slip": 0.54}, -300),
    Level("easy", "greedy", {}, 0),
    Level("normal", "tree", {}, 320),
    Level("hard", "champion", {"nodes": 100}, 590),
    Level("champion", "champion", {}, 805),
)


def make_agent(spec: AgentChoice, seed: int = 0) -> Agent:
    """An agent from a name, "file.py:Class" or "module:Class", with any ":option=value,option=value".

    A class is given `seed` if its constructor takes one. A path or a class will do too, and an agent is itself.
    """
    return agent_maker(spec)(plain(seed))


def agent_maker(spec: AgentChoice) -> Callable[[int], Agent]:
    """Load an agent's code as it is now. The result makes an agent of that code from a seed."""
    if not isinstance(spec, str | os.PathLike):
        if not inspect.isclass(spec) and isinstance(spec, Agent):
            return lambda _: spec
        if not callable(spec):
            raise AgentError(
                f"{spec!r:.60} is no agent: give a name, a file, a class or an object with act(view)"
            )
        return lambda seed: _construct(spec, {}, None, seed, getattr(spec, "__name__", "the agent"))
    target, options = split_spec(os.fspath(spec))
    options.pop(OWN_TEAM, None)
    maker, bot = find_class(target)
    if bot is None:
        return lambda seed: _construct(maker, options, None, seed, target)

    def make(seed: int) -> Agent:
        with bot:
            agent = _construct(maker, options, None, seed, target)
        bot.adopt(type(agent))
        return agent

    return make


def find_class(target: str) -> tuple[Callable[..., Any], BotFile | None]:
    """The class that a spec without options names, and its file as loaded, if it is named by one."""
    place, _, name = target.rpartition(":")
    if not (is_source(target) or is_source(place)):
        return agent_class(target), None
    place, name = (target, "") if is_source(target) else (place, name)
    if not Path(place).is_file():
        raise AgentError(f"{place}: no such file")
    bot: BotFile = _run(place, load_bot_file, Path(place))
    return _named(bot.module, name, place) if name else _evident_agent(bot, place), bot


def with_options(spec: str, **options: object) -> str:
    return spec + "".join(f":{name}={value}" for name, value in options.items())


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """Read "tree:nodes=500" as ("tree", {"nodes": "500"})."""
    target, *options = _OPTION.split(spec)
    return target.strip(), {
        key.lower(): value.strip() for key, value in zip(options[::2], options[1::2], strict=True)
    }


def is_source(name: str) -> bool:
    return name.lower().endswith(".py")


def make_builtin(name: str, settings: dict[str, Any], seed: int = 0) -> Agent:
    """A shipped agent with play-style settings only, so it is safe to call with a stranger's input."""
    entry = AGENTS[known(name, AGENTS, "agent")]
    return _construct(pkgutil.resolve_name(entry.target), settings, entry.play_style, seed, name)


def installed_agents() -> dict[str, str]:
    """The names and targets that other packages offer through the `arena.agents` entry point."""
    return {point.name: point.value for point in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP)}


@functools.cache
def agent_class(target: str) -> Callable[..., Any]:
    """A shipped or installed agent's class, or "module:Class"."""
    place, colon, name = target.rpartition(":")
    if not colon:
        targets = {key: entry.target for key, entry in AGENTS.items()}
        targets = targets if target in targets else installed_agents() | targets
        return pkgutil.resolve_name(targets[known(target, targets, "agent")])
    if place.lower() in AGENTS:
        raise DataError(f"{target}: write options as {place}:option=value")
    return _named(_run(place, importlib.import_module, place), name, place)


def _named(module: Any, name: str, source: str) -> Callable[..., Any]:
    if not callable(getattr(module, name, None)):
        raise AgentError(f"{source} has no class {name}")
    return getattr(module, name)


def _evident_agent(bot: BotFile, source: str) -> type:
    """Of the classes with an `act` that the file defines, or else imports: the one that no other builds on."""
    able = {
        one: None
        for one in vars(bot.module).values()
        if inspect.isclass(one) and hasattr(one, "act") and one is not Agent and not inspect.isabstract(one)
    }
    own = [one for one in able if one.__module__ == bot.module.__name__]
    near = own or [one for one in able if bot.owns(one)] or list(able)
    agents = [one for one in near if not any(other is not one and one in other.__mro__ for other in near)]
    if len(agents) > 1 and vars(bot.module).get("Bot") in agents:
        return bot.module.Bot
    if len(agents) != 1:
        raise AgentError(
            f"{source} has {len(agents)} classes with an act method; name one, as {source}:Class"
        )
    return agents[0]


def _run(source: str, users_code: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    try:
        return users_code(*args, **options)
    except ArenaError:
        raise
    except (Exception, SystemExit) as error:
        raise AgentError(f"{source} failed to load: {type(error).__name__}: {error}") from error


@functools.lru_cache(maxsize=64)
def _parameters(maker: Any) -> dict[str, inspect.Parameter]:
    named = inspect.signature(maker).parameters.items()
    return {name: one for name, one in named if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)}


@functools.lru_cache(maxsize=64)
def _options_model(maker: Any, allowed: Collection[str] | None) -> type[BaseModel]:
    """The constructor's parameters as a model, which converts and bounds options by their annotations."""
    hints = get_type_hints(maker.__init__ if inspect.isclass(maker) else maker, include_extras=True)
    fields: dict[str, Any] = {}
    for name, parameter in _parameters(maker).items():
        if name != "seed" and (allowed is None or name in allowed):
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[name] = (hints.get(name, Any if default in (..., None) else type(default)), default)
    config = ConfigDict(extra="forbid", allow_inf_nan=False, arbitrary_types_allowed=True)
    return create_model("Settings", __config__=config, **fields)


def _construct(
    maker: Any, options: dict[str, Any], allowed: tuple[str, ...] | None, seed: int, source: str
) -> Agent:
    if options:
        model = _run(source, _options_model, maker, allowed)
        for option in options:
            if option not in model.model_fields:
                offered = ", ".join(model.model_fields) or "none"
                raise DataError(f"{source} has no option {option!r:.60}; its options: {offered}")
        checked = check(model, options, source)
        options = {name: getattr(checked, name) for name in options}
    agent = _run(source, maker, **options, **({"seed": seed} if "seed" in _parameters(maker) else {}))
    if not callable(getattr(agent, "act", None)):
        raise AgentError(f"{source} has no act(view) method")
    return agent
