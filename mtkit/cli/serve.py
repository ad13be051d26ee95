"""Serve translations over HTTP, with LibreTranslate's interface and a page, and learn from each correction."""

import argparse
from contextlib import ExitStack
from importlib.util import find_spec

from mtkit.cli import options
from mtkit.cli.search_options import search_settings
from mtkit.cli.translate import add_translator_options
from mtkit.server.addresses import Address, host_name, plain_origin
from mtkit.server.keys import read_owners
from mtkit.server.settings import Settings
from mtkit.streams import UsageError, UserError

FILTER = False
EXAMPLE = """serve system --memory corrections.db
serve en-de/system de-fr/system --glossary terms.tbx --port 8080
serve google-t5/t5-small --host 0.0.0.0 --api-keys keys.txt --allow-host mt.example.org"""

EXTRA = ("fastapi", "fastapi_offline", "prometheus_client", "python_multipart", "uvicorn")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("systems", nargs="+", metavar="SYSTEM",
                        help="as for translate; for a model that knows many languages, --src and --tgt each take "
                             "a list with commas")
    parser.add_argument("--memory", metavar="DB",
                        help="keep corrections in this SQLite file, which is made if need be (default: take none)")
    parser.add_argument("--quality", metavar="MODEL", help="estimate quality with this model, as estimate-quality does")
    parser.add_argument("--log-requests", action="store_true",
                        help="report each request's status, route and time, but never its text or key")
    access = parser.add_argument_group("who may use it")
    access.add_argument("--host", default="127.0.0.1", metavar="NAME",
                        help="the address to listen on; any but loopback needs --api-keys or --no-auth "
                             "(default: %(default)s)")
    access.add_argument("--port", type=_port, default=5000, metavar="N",
                        help="0 takes one that is free (default: %(default)s)")
    keys = access.add_mutually_exclusive_group()
    keys.add_argument("--api-keys", metavar="FILE", help="a key on each line; each has corrections of its own")
    keys.add_argument("--no-auth", action="store_true", help="let in all who can reach the address")
    access.add_argument("--allow-host", action="append", default=[], type=_host, metavar="NAME",
                        help="a name by which clients reach the server, besides localhost and --host; can be repeated")
    access.add_argument("--allow-origin", action="append", default=[], type=_origin, metavar="URL",
                        help="another site whose pages may call the server; can be repeated")
    limits = parser.add_argument_group("limits")
    limits.add_argument("--char-limit", type=options.positive_int, default=Settings.char_limit, metavar="N",
                        help="characters of text in a request (default: %(default)s)")
    limits.add_argument("--max-upload", type=options.memory_size, default=f"{Settings.max_upload >> 20}M",
                        metavar="SIZE", help="of a file (default: %(default)s)")
    limits.add_argument("--queue-size", type=options.positive_int, default=Settings.queue_size, metavar="N",
                        help="requests in hand, past which the answer is 429 (default: %(default)s)")
    limits.add_argument("--file-lifetime", type=options.positive_float, default=Settings.file_lifetime,
                        metavar="SECONDS", help="how long a translated file can be fetched (default: %(default)s)")
    add_translator_options(parser)


def run(args: argparse.Namespace) -> None:
    address = Address(args.host, args.port)
    if not (address.is_loopback or args.api_keys or args.no_auth):
        raise UsageError(f"other machines could reach --host {args.host}; give --api-keys FILE, "
                         "or --no-auth to let everyone in")
    if missing := [name for name in EXTRA if not find_spec(name)]:
        raise UserError(f"serving needs {', '.join(missing)}; install the extra 'serve': pip install 'mtkit[serve]'")
    settings = Settings(
        is_loopback=address.is_loopback, allowed_hosts={*args.allow_host, args.host.lower()},
        allowed_origins=args.allow_origin, owners=None if args.api_keys is None else read_owners(args.api_keys),
        char_limit=args.char_limit, max_upload=args.max_upload, queue_size=args.queue_size,
        file_lifetime=args.file_lifetime, log_requests=args.log_requests,
    )
    with ExitStack() as stack:
        listener = stack.enter_context(address.bound())
        from mtkit.formats.corrections import Corrections
        from mtkit.server.running import serve
        from mtkit.server.service import open_service

        corrections = stack.enter_context(Corrections(args.memory)) if args.memory else None
        rules = {name: getattr(args, name) for name in
                 ("glossary", "exact_terms", "columns", "keep", "no_keep", "numbers", "prepare", "restore", "parse")}
        rules |= {"memory": args.tm, "memory_similarity": args.tm_similarity, "corrections": corrections}
        serve(open_service(args.systems, search_settings(args), rules, args.quality, settings), listener)


def _port(text: str) -> int:
    if (port := options.non_negative_int(text)) > 65535:
        raise argparse.ArgumentTypeError(f"expected a port up to 65535, not '{text}'")
    return port


def _host(text: str) -> str:
    if not (name := host_name(text)):
        raise argparse.ArgumentTypeError(f"expected a name such as mt.example.org, not '{text}'")
    return name


def _origin(text: str) -> str:
    if not (origin := plain_origin(text)):
        raise argparse.ArgumentTypeError(f"expected one site, such as https://example.org, not '{text}'")
    return origin
