"""The `digsite` command: one thin module for each group of commands."""

import sys
import traceback

import click

from digsite.cli import backlog, documents, history, reports, sites
from digsite.errors import DigsiteError, Unavailable


@click.group(
    commands=[
        *(sites.init, sites.pin, sites.new, sites.import_),
        *(backlog.run, backlog.status, backlog.verify, history.diff, history.trace),
        *(documents.audit, documents.drift, reports.publish, reports.lab),
        *(sites.doctor, sites.cache),
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="digsite")
def app() -> None:
    """Settle questions about someone else's code, and keep the answers true."""


def main() -> None:
    try:
        sys.exit(app(prog_name="digsite", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)
    except DigsiteError as error:
        print(f"digsite: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        print(f"digsite: {error}. Fix that and try again.", file=sys.stderr)
        sys.exit(Unavailable.exit_status)
    except Exception:
        # Python's own status for a crash is 1, which a script would take for findings.
        traceback.print_exc()
        sys.exit(Unavailable.exit_status)
