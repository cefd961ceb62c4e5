"""The command tree, which each module of `commands/` adds to."""

import typer

app = typer.Typer(
    help="A 3v3 turn-based tactics game, and a fast place to build AIs for it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
train = typer.Typer(help="Train an AI.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(train, name="train")
