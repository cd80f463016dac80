"""The `rnnviz` command."""

import argparse
import io
import json
import os
import signal
import socket
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from tqdm import tqdm

from rnnviz.cli import inspect_command, publish_command, train_command
from rnnviz.core import output_files
from rnnviz.core.checks import SEEDS
from rnnviz.core.plan import Plan, together
from rnnviz.core.settings import Spec, spelled
from rnnviz.lessons import LESSONS, entries, experiment_of, views_of

PACKAGE = Path(__file__).parents[1]
BAR_DELAY = 1.0  # seconds of work before a progress bar appears


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)  # an abbreviation would break when a setting is added

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}. See `{self.prog} --help`.")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_flags(parser: argparse.ArgumentParser, specs: Mapping[str, Spec]) -> None:
    for key, spec in specs.items():
        help = f"{spec.help} Takes {spec.allowed}. Default: {spelled(spec.default) or 'empty'}."
        parser.add_argument(flag(key), default=argparse.SUPPRESS, metavar="V", help=help)


def main_parser() -> Parser:
    parser = Parser(prog="rnnviz", description="With no command, serve the app.")
    parser.add_argument("--port", type=int, help="default: 8501, or the next that is free")
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1; 0.0.0.0 lets other machines in")
    parser.add_argument("--lecture", metavar="FILE", help="play this lecture at /lecture; or 50-minutes, 75-minutes")
    commands = parser.add_subparsers(dest="command")
    listing = commands.add_parser("list", help="the experiments and their settings")
    listing.add_argument("--json", action="store_true", help="map each name to its settings")
    running = commands.add_parser("run", help="run one experiment")
    running.add_argument("name", help=", ".join(LESSONS))
    running.add_argument("options", nargs=argparse.REMAINDER, help="see `rnnviz run NAME --help`").required = False
    inspect_command.add_arguments(commands.add_parser("inspect", help="look inside a saved PyTorch model"))
    training = commands.add_parser("train", help="train on your own text or series")
    train_command.add_arguments(training)
    add_flags(training, train_command.SPECS)
    publish_command.add_arguments(commands.add_parser("publish", help="write a static site, which needs no Python"))
    commands.add_parser("reproduce", help="compute the course's figures, beside the expected ones")
    return parser


def choose_lecture(file: str) -> None:
    """Read a lecture, print its mistakes, and name it to the server in RNNVIZ_LECTURE."""
    from rnnviz.lectures.files import read_lecture_file
    from rnnviz.player.manifest import manifest

    path = Path(file)
    lecture = manifest(read_lecture_file(path), notes=False)
    for part in (lecture, *lecture["steps"]):
        for problem in part["problems"]:
            print(f"{path.name}: {problem}", file=sys.stderr)
    # Not resolved: a link may be pointed at another file while the server runs, as Kubernetes does.
    os.environ["RNNVIZ_LECTURE"] = str(path.absolute() if path.exists() else path)


def serve(host: str, port: int | None) -> NoReturn:
    from streamlit.web.cli import main as streamlit

    from rnnviz.serving.limits import Limits

    Limits.from_environment()
    try:
        family, _, _, _, address = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)[0]
        socket.create_server((address[0], port or 0), family=family).close()
    except (OSError, OverflowError, UnicodeError) as error:
        where = f"{host}{f' port {port}' if port else ''}"
        raise ValueError(f"Cannot listen on {where} ({error}). Choose another --host or --port.") from None
    app = next(path for path in (PACKAGE / "_app" / "app.py", PACKAGE.parent / "app.py") if path.exists())
    streamlit(["run", str(app), f"--server.address={host}", *([f"--server.port={port}"] if port else [])])
    sys.exit()


def list_experiments(as_json: bool) -> None:
    specs = {name: experiment_of(name).Settings.specs() for name in LESSONS}
    if as_json:
        described = {
            name: {key: {"default": s.default, "allowed": s.allowed, "help": s.help} for key, s in each.items()}
            for name, each in specs.items()
        }
        print(json.dumps(described, indent=2))
        return
    for name, each in specs.items():
        print(f"{name}: {LESSONS[name].question}")
        for key, spec in each.items():
            print(f"  {flag(key):<14} {spelled(spec.default):<7} {spec.allowed}")


@cache
def announce_compiling() -> None:
    """From now on, say so when the first kernel has to be compiled."""
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        given = False

        def on_start(self, compiling: Any) -> None:
            if not self.given:
                self.given = True
                tqdm.write("Compiling the numerical code first. This takes a few seconds, only once.", sys.stderr)

        def on_end(self, compiling: Any) -> None:
            pass

    event.register("numba:compile", Notice())


def with_progress(plan: Plan[Any]) -> Any:
    if "numba" in sys.modules:  # or else the lesson has no kernel
        announce_compiling()
    with tqdm(total=1000, delay=BAR_DELAY, leave=False, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:
        return plan.run(lambda share: bar.update(int(1000 * share) - bar.n))


def run_experiment(name: str, options: Sequence[str]) -> None:
    experiment = experiment_of(name)
    specs = experiment.Settings.specs()
    parser = Parser(prog=f"rnnviz run {name}", description=LESSONS[name].question)
    add_flags(parser, specs)
    parser.add_argument("--json", action="store_true", help="print the whole result")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write the numbers as a table")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the lesson's charts as one offline page")
    words = iter(options)  # joined, because argparse takes a value such as -1e-3 for a flag
    joined = [f"{word}={next(words, '')}" if word in map(flag, specs) else word for word in words]
    given = vars(parser.parse_args(joined))
    settings = experiment.Settings.checked({key: given[key] for key in specs if key in given})
    output_files.check({"--csv": (given["csv"], output_files.TABLE), "--html": (given["html"], output_files.PAGE)})

    plans = {"result": experiment.plan(settings)}
    if given["html"]:
        module = views_of(name)
        plans["board"] = next(iter(module.VIEWS.values())).plan(module.Settings.checked(dict(settings)))
    made = with_progress(together(plans))
    if given["csv"] or given["html"] or given["json"]:
        from rnnviz import export
    if given["csv"]:
        output_files.write(given["csv"], export.as_csv(made["result"]))
    if given["html"]:
        output_files.write(given["html"], export.as_html(name, settings, made["board"]))
    print(export.as_json(made["result"]) if given["json"] else experiment.summary(settings, made["result"]))


def reproduce() -> int:
    announce_compiling()
    print(f"Training rows are medians of {SEEDS} seeds.\n{'':<48}{'expected':>16}{'computed':>12}")
    outcomes = []
    groups = sorted(entries("reference", "CHECKS"), key=lambda entry: entry[0])
    for check in (check for _, group in groups for check in group()):
        print(
            f"{check.what:<48}{check.expected:>16}{check.computed:>12}  {'ok' if check.passed else 'MISS'}", flush=True
        )
        outcomes.append(check.passed)
    print(f"{sum(outcomes)} of {len(outcomes)} reproduced")
    return 0 if all(outcomes) else 1


def exit_at_once(*_: object) -> NoReturn:
    """Answer Ctrl-C. A KeyboardInterrupt inside the compiler or an import is lost, or comes out as another error."""
    output_files.discard_drafts()
    os._exit(130)


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows is not UTF-8
    callers_handler = signal.signal(signal.SIGINT, exit_at_once)
    try:
        given = main_parser().parse_args(arguments)
        if given.command and given.lecture is not None:
            raise ValueError("--lecture serves the app, so it takes no command. See `rnnviz --help`.")
        if given.command == "reproduce":
            return reproduce()
        if given.command == "list":
            list_experiments(given.json)
        elif given.command == "run":
            run_experiment(given.name, given.options)
        elif given.command == "inspect":
            inspect_command.run(given)
        elif given.command == "train":
            train_command.run(given, with_progress)
        elif given.command == "publish":
            publish_command.run(given)
        else:
            if lecture := given.lecture or os.environ.get("RNNVIZ_LECTURE"):
                choose_lecture(lecture)
            serve(given.host, given.port)
        sys.stdout.flush()  # here, where a closed pipe is handled
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError) as error:
        print("rnnviz:", *str(error).splitlines(), file=sys.stderr)
        return 2
    finally:
        signal.signal(signal.SIGINT, callers_handler)
    return 0
