"""`cutline serve`: caption and correct photos on a local web page."""

import argparse
import sys
from contextlib import closing, suppress
from dataclasses import dataclass

from cutline.cli.arguments import add_options, given_options
from cutline.errors import CutlineError, require_extra
from cutline.jobs.settings import JobSettings
from cutline.jobs.wording import printable
from cutline.options import Options
from cutline.options.fields import check_fields, declarations, option

_USUAL_PORT = 8765
_OUTPUTS = ("sidecar", "extension", "prefix", "xmp", "xmp_stem")
_FIXED = ("matcher", "memory", "device")


@dataclass(frozen=True, kw_only=True)
class ServerSettings:
    SECTION = "server"

    port: int | None = option(
        None, f"the port (default: {_USUAL_PORT}, or any free one)", low=0, high=65535, metavar="N"
    )
    host: str = option("127.0.0.1", "the address; if others can reach it, they need the link's key")
    no_browser: bool = option(False, "do not open the page")

    def __post_init__(self) -> None:
        check_fields(self)
        if not self.host:
            raise CutlineError("--host is empty")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="FOLDER", help="the photos to review")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        default=argparse.SUPPRESS,
        help="save the folder's captions in this .jsonl, .json, .csv or .html file (default: "
        "where Cutline saved them before, or else FOLDER/captions.csv)",
    )
    add_options(parser, ServerSettings)
    for options, wanted in ((JobSettings, _OUTPUTS), (Options, _FIXED)):
        names = {each.name for each in declarations(options)}
        add_options(parser, options, omit=names.difference(wanted))


def run(args: argparse.Namespace) -> int:
    for module in ("starlette", "uvicorn"):
        require_extra(module, "web")
    from cutline.web.folder import Folder
    from cutline.web.server import Server, listen

    settings = ServerSettings(**given_options(args, ServerSettings))
    outputs, fixed = JobSettings(**given_options(args, JobSettings)), given_options(args, Options)
    Options(**fixed)
    if args.folder is None and outputs.saves_captions:
        raise CutlineError("-o, --sidecar and --xmp save a folder's captions: give the FOLDER too")
    folder = None if args.folder is None else Folder(args.folder, outputs)
    port = _USUAL_PORT if settings.port is None else settings.port
    listener = listen(settings.host, port, or_any=settings.port is None)

    print("Loading the models...", file=sys.stderr, flush=True)
    from cutline.web.app import build_app
    from cutline.web.studio import Studio

    with listener.socket, closing(Studio(fixed)) as studio, suppress(KeyboardInterrupt):
        server = Server(build_app(studio, folder, listener.key), on_stop=studio.close)
        if folder:
            for note in (*folder.notes, f"captions are saved in {' and '.join(folder.outputs)}"):
                print(f"cutline: {printable(note)}", file=sys.stderr)
        print(f"Open {listener.address} in a browser. Ctrl+C stops Cutline.", flush=True)
        if sys.stdout.isatty() and not settings.no_browser:
            _open_browser(listener.address)
        server.run([listener.socket])
    return 0


def _open_browser(address: str) -> None:
    import threading
    import webbrowser

    # Some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
