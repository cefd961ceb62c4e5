"""Agents by name: the shipped ones, installed ones, and any class in a file or module."""

import functools
import importlib.machinery
import importlib.metadata
import importlib.util
import inspect
import pkgutil
import re
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

from pydantic import BaseModel, ConfigDict, create_model

from arena.abilities.checking import check, known
from arena.ai.agent import Agent
from arena.errors import ArenaError, DataError

ENTRY_POINT_GROUP = "arena.agents"
_OPTION = re.compile(r"[:,]\s*([A-Za-z_]\w*)\s*=")


class AgentError(ArenaError):
    """An agent could not be loaded."""


class Entry(NamedTuple):
    """A shipped agent. `play_style` names the bounded options that a stranger may set."""

    target: str
    summary: str
    play_style: tuple[str, ...] = ()

    def settings_schema(self) -> dict[str, Any]:
        return _options_model(pkgutil.resolve_name(self.target), self.play_style).model_json_schema()


class Level(NamedTuple):
    """A difficulty to offer players. `elo` is measured from `random`."""

    name: str
    agent: str
    settings: dict[str, Any]
    elo: int


AGENTS = {
    "random": Entry("arena.ai.random_agent:RandomAgent", "Any legal action, uniformly."),
    "novice": Entry("arena.ai.novice:NoviceAgent", "Greedy, but it overlooks things.", ("slip",)),
    "greedy": Entry("arena.ai.tree.agent:GreedyAgent", "The best single action by the evaluation function."),
    "tree": Entry(
        "arena.ai.tree.agent:TreeAgent", "Searches the action sequences of its own turn.", ("nodes",)
    ),
    "mlp": Entry("arena.ai.mlp.agent:MlpAgent", "A perceptron that picks among seven behaviours."),
    "cart": Entry(
        "arena.ai.tree.cart:CartAgent", "A learned decision tree that picks among seven behaviours."
    ),
    "tactician": Entry(
        "arena.ai.tactician.agent:TacticianAgent",
        "Reads influence maps and picks a target for the team.",
        ("goal", "worth", "combat", "defence", "offence"),
    ),
    "planner": Entry(
        "arena.ai.planner.agent:PlannerAgent",
        "Solves each turn as an integer programme.",
        ("damage", "survival", "control"),
    ),
    "champion": Entry(
        "arena.ai.champion.agent:ChampionAgent",
        "Searches across turns with a self-taught value network.",
        ("nodes",),
    ),
    "fsm": Entry(
        "arena.ai.fsm:FsmAgent", "An evolved state machine that answers the opponent's last behaviour."
    ),
}

# From the tournament in docs/champion.md.
LEVELS = (
    Level("beginner", "novice", {"slip": 0.55}, 255),
    Level("easy", "greedy", {}, 510),
    Level("normal", "tree", {}, 640),
    Level("hard", "tactician", {}, 815),
    Level("champion", "champion", {}, 980),
)


def make_agent(spec: str, seed: int = 0) -> Agent:
    """An agent from a name, "file.py:Class" or "module:Class", with any ":option=value,option=value".

    A class is given `seed` if its constructor takes one.
    """
    target, options = split_spec(spec)
    return _construct(agent_class(target), options, None, seed, target)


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
    place, colon, name = target.rpartition(":")
    if not colon or is_source(name):
        if is_source(target):
            return _only_agent(_load_file(Path(target)), target)
        targets = {key: entry.target for key, entry in AGENTS.items()}
        targets = targets if target in targets else installed_agents() | targets
        return pkgutil.resolve_name(targets[known(target, targets, "agent")])
    if place.lower() in AGENTS:
        raise DataError(f"{target}: write options as {place}:option=value")
    module = _load_file(Path(place)) if is_source(place) else _run(place, importlib.import_module, place)
    if not callable(getattr(module, name, None)):
        raise AgentError(f"{place} has no class {name}")
    return getattr(module, name)


def _load_file(path: Path) -> Any:
    if not path.is_file():
        raise AgentError(f"{path}: no such file")
    loader = importlib.machinery.SourceFileLoader(
        f"arena_bot_{abs(hash(path.resolve()))}", str(path.absolute())
    )
    spec = importlib.util.spec_from_loader(loader.name, loader)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.resolve().parent))  # so that a bot can import the files beside it
    _run(str(path), loader.exec_module, module)
    return module


def _only_agent(module: Any, source: str) -> type:
    classes = [
        one for one in vars(module).values() if isinstance(one, type) and one.__module__ == module.__name__
    ]
    agents = [one for one in classes if hasattr(one, "act")]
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


@functools.cache
def _parameters(maker: Any) -> dict[str, inspect.Parameter]:
    named = inspect.signature(maker).parameters.items()
    return {name: one for name, one in named if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)}


@functools.cache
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
