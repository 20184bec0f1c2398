"""`morph-allen serve`: a JSON API and a demo page."""

import argparse
import ipaddress
import socket
import sys

from morph_allen.commands.options import add_model, import_spacy_alone, include_packages
from morph_allen.errors import InputError, import_extra
from morph_allen.loading import load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="8000 unless given; 0 takes a free one")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on; there is no authentication")


def run(args: argparse.Namespace) -> None:
    uvicorn = import_extra("uvicorn", "serve")
    create_app = import_extra("morph_allen.web.app", "serve").create_app
    include_packages(args.include_package)
    analyzer = load(args.model, treebank=args.treebank, lexicon=args.lexicon)
    import_spacy_alone()
    analyzer.analyze_text("Ready.")
    try:
        listener = socket.create_server((args.host, args.port))
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {args.host}:{args.port}: {error}. Choose another with --port.") from None
    # Headers and body go out in separate writes, and the second must not wait for the client to acknowledge the first.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address, port = listener.getsockname()
    app = create_app(analyzer, ["localhost", address] if ipaddress.ip_address(address).is_loopback else None)
    print(f"Serving http://{address}:{port}/ (Ctrl-C stops it)", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", limit_concurrency=1000)).run([listener])
