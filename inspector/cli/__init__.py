"""The command line. Commands import the numerical libraries only when they run."""

import io
import sys

from cyclopts import App, CycloptsError, Parameter

from inspector import __version__
from inspector.cli import general, lamb, lamb_learning, lamb_physics, lamb_verdict, thz, thz_learning  # noqa: F401
from inspector.core.errors import NeedsAnswer, Question
from inspector.core.failures import explain

app = App(
    name="inspector",
    version=__version__,
    help="Aircraft structure inspection. With no command, `inspector [FILE…]` opens the window.",
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_value",
)
app.command(general.demo)
app.command(general.doctor)
app.command(thz.app)
app.command(lamb.app)


def run_command(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # An old console cannot print ± or µ.
    try:
        app(arguments, exit_on_error=False)
    except CycloptsError:
        return 2
    except NeedsAnswer as asked:
        print(f"{asked}\n{_how_to_answer(asked.question)}", file=sys.stderr)
        return 1
    except Exception as error:
        print(explain(error), file=sys.stderr)
        return 1
    return 0


def _how_to_answer(question: Question) -> str:
    preview = "".join(f"  {line}\n" for line in question.preview.splitlines())
    return f"{preview}Answer with --{question.key.replace('_', '-')} {' | '.join(question.choices) or 'NUMBER'}"
