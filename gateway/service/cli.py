"""The citation-gateway command."""

import argparse
import asyncio
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import structlog

from gateway.domain.errors import GatewayError
from gateway.service.logs import configure_logs
from gateway.settings import load_settings

ERROR = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    options = _parse(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # What doctor finds, it says in words.
    configure_logs("critical" if options.command == "doctor" else "error")
    try:
        return _run(options)
    except GatewayError as error:
        print(f"citation-gateway: {error}", file=sys.stderr)
        return ERROR
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return ERROR
    except Exception:
        # Python's own status would be 1, which means that a text drew a warning.
        structlog.get_logger().critical("internal error", exc_info=True)
        return ERROR


def _run(options: argparse.Namespace) -> int:
    # Each command imports only what it needs: the doors' SDKs alone take seconds.
    if options.command == "serve":
        settings = load_settings(options.config, host=options.host, port=options.port)
        configure_logs(settings.log.level)
        from gateway.service.server import serve

        serve(settings)
        return 0

    settings = load_settings(options.config)
    if options.command == "doctor":
        from gateway.service.doctor import examine

        return asyncio.run(examine(settings))
    if options.command == "index":
        from gateway.service.indexing import index

        return asyncio.run(index(settings))
    if options.command == "evaluate":
        from gateway.service.evaluation.command import evaluate

        return asyncio.run(evaluate(settings, options.jobs))
    looks = options.command == "check" and options.second_look
    settings = settings.looking_at_drafts() if looks else settings
    if options.command == "check" and options.batch:
        from gateway.service.batch import check_batch

        return asyncio.run(
            check_batch(settings, options.batch, explain=options.explain, second_look=looks, jobs=options.jobs or 1)
        )

    from gateway.service import terminal

    if options.out:
        from gateway.service.exports.saving import check_targets

        check_targets(options.out, options.files)
    output = terminal.Output(options.json, options.command == "check" and options.explain, options.out)
    if options.command == "ask":
        return asyncio.run(terminal.ask(settings, options.question, options.files, output))
    draft, *files = options.files
    return asyncio.run(terminal.check(settings, draft, files, output, second_look=looks))


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "citation-gateway", description="Answers from your sources, with every claim checked against them."
    )
    parser.add_argument("--version", action="version", version=version("citation-gateway"))
    commands = parser.add_subparsers(dest="command", required=True)

    serve = commands.add_parser("serve", help="run the service")
    serve.add_argument("--host", metavar="H", help="overrides server.host")
    serve.add_argument("--port", metavar="N", type=int, help="overrides server.port")

    ask = commands.add_parser("ask", help="answer a question in the terminal")
    ask.add_argument("question", metavar="QUESTION")
    ask.add_argument("files", metavar="FILE", nargs="*", help="a source: a file, a folder or an http(s) link")

    check = commands.add_parser(
        "check",
        help="check a text that someone else wrote",
        usage="%(prog)s ANSWER_FILE FILE... [options]\n       %(prog)s --batch CASES.jsonl [options]",
        epilog="Exit status: 0 without warnings, 1 if the text draws a warning, 2 on an error.",
    )
    check.add_argument(
        "files", metavar="FILE", nargs="*", help="the draft (text, DOCX, PPTX, PDF or HTML), then its sources"
    )
    check.add_argument(
        "--batch", metavar="CASES.jsonl", type=Path, help="check a case a line, and print a report a line"
    )
    check.add_argument("--explain", action="store_true", help="say why each figure got its verdict")
    check.add_argument(
        "--second-look", action="store_true", help="let the configured model settle doubts; it is sent the sources"
    )
    check.add_argument("--jobs", metavar="N", type=_count, help="with --batch: how many cases run at once")

    evaluate = commands.add_parser("evaluate", help="score the configured model's second look on labelled answers")
    evaluate.add_argument("--jobs", metavar="N", type=_count, default=1, help="how many answers run at once")

    index = commands.add_parser("index", help="bring the libraries' indexes up to date")
    doctor = commands.add_parser("doctor", help="try everything that the configuration names")
    for command in (ask, check):
        command.add_argument("--json", action="store_true", help="print the report as JSON")
        command.add_argument(
            "--out",
            metavar="FILE",
            type=Path,
            action="append",
            default=[],
            help="also write FILE.docx (with comments or source notes) or FILE.xlsx (the tie-out); may be repeated",
        )
    for command in (serve, ask, check, evaluate, index, doctor):
        command.add_argument("--config", metavar="F", type=Path, help="default: ./config.toml, if there is one")

    # Flags may stand between the files, which argparse allows only within a single command.
    command_parser = commands.choices.get(argv[0]) if argv else None
    options = (
        command_parser.parse_intermixed_args(argv[1:], argparse.Namespace(command=argv[0]))
        if command_parser
        else parser.parse_args(argv)
    )
    if options.command == "check" and (options.files if options.batch else len(options.files) < 2):
        check.error("give the text to check and at least one source, or --batch alone")
    if options.command == "check" and options.batch and options.out:
        check.error("--out writes one checked text, and cannot be used with --batch")
    if options.command == "check" and options.jobs and not options.batch:
        check.error("--jobs is for --batch")
    return options


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)
