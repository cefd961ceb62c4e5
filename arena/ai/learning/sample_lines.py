"""Samples as JSON Lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import numpy as np
import orjson
from pydantic import ConfigDict, Field, TypeAdapter, with_config

from arena.ai.learning.sample import Pair, Sample
from arena.checking import AnyCase, at, check, known
from arena.content.positions import ViewPosition, checked_view
from arena.content.rules import load_rules, rules_around
from arena.content.rulesets import CLASSIC, SHIPPED
from arena.engine.actions import Action
from arena.engine.observation.features import FEATURE_NAMES
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import BEHAVIOURS, FEATURE_COUNT
from arena.errors import DataError
from arena.files import USUAL, FilePath, syntax_fault
from arena.lines import Appender, read_lines
from arena.outputs import Kind, refuse_other

_PLACES = {name: place for place, name in enumerate(FEATURE_NAMES)}
Share = Annotated[float, Field(ge=0, le=1)]


@with_config(ConfigDict(extra="forbid"))
class _Action(TypedDict):
    type: Annotated[str, AnyCase]
    ability: NotRequired[Annotated[str, AnyCase]]
    target: NotRequired[int]
    to: NotRequired[list[int]]


class _SampleLine(TypedDict):
    version: Literal[1, 2]
    battle: str
    chooser: str
    action: _Action
    view: ViewPosition
    rules: NotRequired[str]


class _PairLine(TypedDict):
    version: Literal[1]
    input: dict[str, Share]
    output: Annotated[list[Share], Field(min_length=BEHAVIOURS, max_length=BEHAVIOURS)]


class _RulesLine(TypedDict):
    """In version 1 a line of its own, and in version 2 part of a sample's."""

    version: Literal[1, 2]
    rules: str
    rule_data: dict[str, Any]


_SAMPLE, _PAIR, _RULES = TypeAdapter(_SampleLine), TypeAdapter(_PairLine), TypeAdapter(_RulesLine)


def to_lines(samples: Iterable[Sample | Pair], defined: Iterable[str] = ()) -> Iterator[bytes]:
    """A line for each. The first under any rules but the classic ones carries them, so the file needs nothing else.

    `defined` are the digests of rules that an earlier line of the file carries already.
    """
    classic, carried = load_rules(ruleset=CLASSIC).digest, set(defined)
    for sample in samples:
        line: dict[str, Any] = {"version": 1}
        if isinstance(sample, Pair):
            line["input"] = {
                FEATURE_NAMES[place]: sample.input[place] for place in np.flatnonzero(sample.input)
            }
            line["output"] = sample.output
        else:
            rules = sample.view.rules
            if rules.digest != classic:
                line = {"version": 2, "rules": rules.digest}
            line |= {"battle": sample.battle, "chooser": sample.chooser, "action": sample.action.to_json()}
            line["view"] = sample.view.to_json(derived=False)
            if rules.digest != classic and rules.digest not in carried:
                carried.add(rules.digest)
                line["rule_data"] = rules.source
        yield orjson.dumps(line, option=orjson.OPT_SERIALIZE_NUMPY)


def _syntax_fault(line: bytes, error: orjson.JSONDecodeError) -> str:
    if not error.doc:
        return "it is not UTF-8 text; save the file as UTF-8"
    if line.startswith(b"["):
        return "a sample file is no JSON list, but has an object on each line"
    if b"\r" in line:
        return "its lines end in CR alone; save it with LF or CRLF"
    return f"{syntax_fault(error)}, at column {error.colno}"


class LineReader:
    """Reads the lines of one file in order, and remembers the rules that they define."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._rule_data: dict[str, Any] = {}
        self._rules: dict[str | None, Rules] = {}

    def parse(self, number: int, line: bytes) -> Any:
        """The line's JSON. Any rules in it are remembered."""
        place = f"{self.source}: line {number}"
        if len(line) > USUAL.nests:
            USUAL.refuse_more(line, place)
        try:
            obj = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            raise DataError(f"{place}: not one JSON object: {_syntax_fault(line, error)}") from None
        if isinstance(obj, dict) and obj.get("rule_data") is not None:
            definition = check(_RULES, obj, place)
            self._rule_data[definition["rules"]] = definition["rule_data"]
        return obj

    def read(self, number: int, line: bytes) -> Sample | Pair | None:
        obj, place = self.parse(number, line), f"{self.source}: line {number}"
        if isinstance(obj, dict) and "rule_data" in obj and "view" not in obj:
            return None
        if isinstance(obj, dict) and "input" in obj:
            pair, values = check(_PAIR, obj, place), np.zeros(FEATURE_COUNT, np.float32)
            with at(f"{place}: input"):
                values[[_PLACES[known(name, _PLACES, "feature")] for name in pair["input"]]] = [
                    *pair["input"].values()
                ]
            return Pair(values, np.array(pair["output"], np.float32))
        sample = check(_SAMPLE, obj, place)
        with at(place):
            view = checked_view(sample["view"], self._rules_for(sample.get("rules")))
            action = Action.from_json(sample["action"])
            if action not in view.legal_actions():
                raise DataError(f'action: "{action}" is not legal in this view: {view.refusal(action)}')
        return Sample(view, action, sample["chooser"], sample["battle"])

    def _rules_for(self, digest: str | None) -> Rules:
        if digest not in self._rules:
            if len(self._rules) > 16:  # a file made from many replays may define thousands
                self._rules.clear()
            self._rules[digest] = self._open_rules(digest)
        return self._rules[digest]

    def _open_rules(self, digest: str | None) -> Rules:
        if digest is None:
            return load_rules(ruleset=CLASSIC)
        if digest in self._rule_data:
            return rules_around(self._rule_data[digest], "rule_data")
        if shipped := shipped_rules(digest):
            return shipped
        raise DataError("rules: no earlier line holds these rules")


def shipped_rules(digest: str) -> Rules | None:
    """The sample that carried its rules is lost when a file is split or filtered, but these need none."""
    return next((rules for name in SHIPPED if (rules := load_rules(ruleset=name)).digest == digest), None)


def read_sample_lines(path: FilePath) -> Iterator[Sample | Pair]:
    reader = LineReader(str(path))
    return (sample for number, line in read_lines(path) if (sample := reader.read(number, line)))


def open_sample_lines(path: FilePath) -> Appender:
    """Ready a file for more samples; a name that ends in .gz is gzipped. Any other kind of file is left alone."""
    if Path(path).exists() and not next(read_sample_lines(path), None):
        refuse_other(path, Kind.SAMPLES)  # one line that never ends would be taken for a torn sample
    return Appender(path, _without_rule_data)


def _without_rule_data(line: bytes) -> int:
    """A sample is the same whether or not its line carries the rules, which come last."""
    return hash(line.partition(b',"rule_data":')[0].rstrip(b"}"))
