"""`morph-allen serve`: a JSON API and a demo page."""

import argparse

from morph_allen.commands.options import add_model, include_packages
from morph_allen.errors import import_extra
from morph_allen.loading import load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="8000 unless given; 0 takes a free one")
    parser.add_argument("--example", metavar="TEXT", help="the page's example; by default, some common words")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on; there is no authentication")


def run(args: argparse.Namespace) -> None:
    server = import_extra("morph_allen.web.server", "serve")
    include_packages(args.include_package)
    analyzer = load(args.model, treebank=args.treebank, lexicon=args.lexicon, device=args.device)
    analyzer.analyze_text("Ready.")
    server.serve(analyzer, args.host, args.port, args.example)
