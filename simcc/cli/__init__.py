"""The `simcc` command."""

import atexit
import gc
import pkgutil
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, NoReturn, override

import typer
from typer.core import TyperCommand

from simcc.cli import commands
from simcc.cli.console import print_user_warnings_as_notes
from simcc.cli.interrupt import INTERRUPT_EXIT_CODE, exit_immediately, start_interrupt_watcher
from simcc.cli.plugins import add_plugin_option
from simcc.engine.errors import UserError
from simcc.engine.game import Game
from simcc.engine.io.text import replace_control_characters
from simcc.games import find_declaring_games, list_games, load_built_in_games

HELP = """Odds, fair prices and balance reports for tabletop wargames.

Example: simcc odds afv.shot attacker=Firefly target=Panther distance=1:16
"""
USER_ERROR_EXIT_CODE = 2
GC_THRESHOLD = 100_000  # at the default threshold, garbage collection takes a fifth of a short command


def exit_with_error(error: UserError) -> NoReturn:
    typer.echo(f"Error: {replace_control_characters(str(error))}", err=True)
    sys.exit(USER_ERROR_EXIT_CODE)


def handle_user_errors(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap `command` so that a `UserError` or a `UserWarning` prints one message, with no source location."""

    @wraps(command)
    def run_command(**arguments: Any) -> None:
        try:
            with print_user_warnings_as_notes():
                command(**arguments)
        except UserError as error:
            exit_with_error(error)

    return run_command


class SingleRosterCommand(TyperCommand):
    """Rejects a repeated `--units`, of which the parser would keep only the last."""

    @override
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, parameters = self.make_parser(ctx).parse_args(list(args))
        if sum("--units" in parameter.opts for parameter in parameters) > 1:
            exit_with_error(UserError("--units is given twice. To compare two rosters, run `simcc compare OLD NEW`."))
        return super().parse_args(ctx, args)


def find_commands(games: Iterable[Game]) -> dict[str, str]:
    """Map the name of each generic command, and of each command of `games`, to its `module:function`."""
    references = {name: f"{commands.__name__}.{name}:{name}" for _, name, _ in pkgutil.iter_modules(commands.__path__)}
    for name, game in find_declaring_games("commands", games).items():
        if name in references:
            raise UserError(f"The game {game.name} declares the command {name!r}, which simcc has. Rename it.")
        references[name] = game.commands[name]
    return references


def build_application(arguments: Sequence[str] = ()) -> typer.Typer:
    """Build the Typer application. If `arguments` start with a command's name, only that command is imported."""
    application = typer.Typer(
        help=HELP,
        callback=lambda: None,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    requested_name = arguments[0] if arguments else ""
    references = find_commands(load_built_in_games().values())
    if requested_name not in references:
        references = find_commands(list_games())
    for name in [requested_name] if requested_name in references else sorted(references):
        command = pkgutil.resolve_name(references[name])
        summary = (command.__doc__ or "").partition("\n\n")[0]
        application.command(name, short_help=summary, cls=SingleRosterCommand)(
            handle_user_errors(add_plugin_option(command))
        )
    return application


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # Windows would give a pipe a code page
    start_interrupt_watcher()
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)
    try:
        build_application(sys.argv[1:])(prog_name="simcc")
    except UserError as error:
        exit_with_error(error)
    except SystemExit as exit_request:
        if exit_request.code == INTERRUPT_EXIT_CODE:
            exit_immediately()
        raise
    sys.exit(0)
