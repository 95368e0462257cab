"""Results to standard output; notes and errors to standard error."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from simindex.errors import OptionError, SimindexError
from simindex.escaping import harmless, without_passwords

if TYPE_CHECKING:
    from simindex.output.wording import Wording

LANGUAGE = "simindex.language"


class Commands(click.Group):
    """Shows the library's notes, and turns its errors into one line and an exit code."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        import logging

        class Notes(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                note([harmless(wording(ctx).of(record.msg))])

        log = logging.getLogger("simindex")
        log.setLevel(logging.INFO)
        log.addHandler(handler := Notes())
        try:
            return super().invoke(ctx)
        except SimindexError as error:
            words = wording(ctx)
            reason = words.of(error.args[0]) if len(error.args) == 1 else str(error)
            note([words("error_line", harmless(without_passwords(reason)))])
            ctx.exit(2 if isinstance(error, OptionError) else 1)
        except click.UsageError as error:
            raise click.UsageError(without_passwords(error.format_message()), error.ctx) from None
        except MemoryError:
            note(["Error: out of memory: try a lower --memory or --jobs"])
            ctx.exit(1)
        except KeyboardInterrupt:
            note(["Interrupted. Run the command again to resume."])
            ctx.exit(130)
        finally:
            log.removeHandler(handler)


def wording(context: click.Context | None = None) -> "Wording":
    """In the language of the running command's --lang, or else the locale's."""
    from simindex.output.wording import Wording

    return Wording((context or click.get_current_context()).meta.get(LANGUAGE))


def note(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line, err=True)


def show(results: Any, format: str, lines: Iterable[str], as_object: bool = False) -> None:
    """Print `lines` for people, or else the results for programs, in UTF-8."""
    if format == "table":
        sys.stdout.writelines(f"{line}\n" for line in lines)
    else:
        from simindex.output.rows import write_object, write_rows

        (write_object if as_object else write_rows)(results, format, sys.stdout.buffer)
    sys.stdout.flush()
