"""The `digsite` command: one thin module for each group of commands."""

import sys

import typer

from digsite.cli import backlog, documents, history, reports, sites
from digsite.errors import DigsiteError

app = typer.Typer(
    help="Settle questions about someone else's code, and keep the answers true.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (sites, backlog, history, documents, reports):
    app.add_typer(group.app)


def main() -> None:
    try:
        app(prog_name="digsite")
    except DigsiteError as error:
        print(f"digsite: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        print(f"digsite: {error}. Fix that and try again.", file=sys.stderr)
        sys.exit(3)
