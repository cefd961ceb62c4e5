"""Formulas in the rank. They are parsed, never run, and each reduces to constant + factor × variable."""

import ast
import functools
from collections.abc import Collection
from typing import NamedTuple

from arena.checking import known
from arena.errors import DataError

type Formula = float | str | list[float | str]

MAX_LENGTH = 200
MAX_VALUE = 1_000_000
_TYPESET = str.maketrans("×÷−–\u00a0", "*/-- ")  # as a word processor or a web page has them


class Linear(NamedTuple):
    constant: float
    factor: float = 0.0
    variable: str = ""


@functools.lru_cache(maxsize=1024)
def parse(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise DataError(f"a formula may have at most {MAX_LENGTH} characters")
    try:
        return ast.parse(text.strip().lower().translate(_TYPESET), mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise DataError(f'cannot read {text!r}; write formulas like "100 + 50*r"') from None


def linear(formula: Formula, rank: int, variables: Collection[str] = ()) -> Linear:
    """The formula at one rank. A list gives each rank its own."""
    written = formula[rank - 1] if isinstance(formula, list) else formula
    value = fold(parse(written), rank, variables) if isinstance(written, str) else Linear(written)
    if not (abs(value.constant) <= MAX_VALUE and abs(value.factor) <= MAX_VALUE):
        raise DataError(f"{written!r:.60} is beyond ±{MAX_VALUE:,} at rank {rank}")
    return value


def whole(formula: Formula, rank: int, least: int, most: int) -> int:
    value = linear(formula, rank).constant
    if abs(value - round(value)) > 1e-9 or not least <= value <= most:
        raise DataError(f"must be a whole number from {least} to {most:,}, but is {value:g} at rank {rank}")
    return round(value)


def call(text: str) -> tuple[str, list[ast.expr]]:
    """Split "foes(caster, 1)" into a name and arguments."""
    match parse(text):
        case ast.Name(name):
            return name, []
        case ast.Call(ast.Name(name), arguments, []):
            return name, arguments
    raise DataError(f"cannot read {text!r}; expected a name, with any arguments in brackets")


def fold(node: ast.expr, rank: int, variables: Collection[str] = ()) -> Linear:
    match node:
        case ast.Constant(int(number) | float(number)) if not isinstance(number, bool):
            return Linear(float(number))
        case ast.Name("r"):
            return Linear(rank)
        case ast.Name(name):
            return Linear(0.0, 1.0, known(name, ("r", *variables), "variable"))
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return _scaled(fold(operand, rank, variables), -1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div() as operator, right):
            return _combine(fold(left, rank, variables), operator, fold(right, rank, variables))
        case ast.Tuple():
            raise DataError("a formula holds no comma; write decimals with a point")
    raise DataError(
        f"{ast.unparse(node)!r} is not allowed; formulas use numbers, variables, + - * / and brackets"
    )


def _scaled(value: Linear, by: float) -> Linear:
    return Linear(value.constant * by, value.factor * by, value.variable)


def _combine(left: Linear, operator: ast.operator, right: Linear) -> Linear:
    if isinstance(operator, ast.Div):
        if right.variable or right.constant == 0:
            raise DataError(f"cannot divide by {right.variable or 0}")
        return _scaled(left, 1 / right.constant)
    is_product = isinstance(operator, ast.Mult)
    if left.variable and right.variable and (is_product or left.variable != right.variable):
        raise DataError(
            f"cannot combine {left.variable} with {right.variable}; besides r, use one variable, once"
        )
    if is_product:
        return _scaled(left, right.constant) if left.variable else _scaled(right, left.constant)
    right = _scaled(right, -1 if isinstance(operator, ast.Sub) else 1)
    return Linear(left.constant + right.constant, left.factor + right.factor, left.variable or right.variable)
