"""A server with OpenAI's API for chat completions on the loopback address, whose behaviour a test scripts."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support import run

NO_KEY = {"MTKIT_API_KEY": "", "HF_HUB_OFFLINE": "1"}


class Call(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def text(self):
        last = self.prompt.rpartition("\n\n")[2]
        return bare[1] if (bare := re.fullmatch(r"\w+: (.*)\n\w+:", last)) else last


class Answer(NamedTuple):
    status: int
    body: object  # JSON, or bytes as they are
    headers: tuple = ()
    missing_bytes: int = 0  # announced, but never sent


def completion(content, finish_reason="stop", **fields):
    message = {"role": "assistant", "content": content, **fields}
    return Answer(200, {"object": "chat.completion",
                        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})


def failure(status, message, code=None, **headers):
    return Answer(status, {"error": {"message": message, "type": code, "param": None, "code": code}},
                  tuple((name.replace("_", "-"), value) for name, value in headers.items()))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        call = Call(self.path, dict(self.headers), json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        with server.lock:
            earlier = sum(other.text == call.text for other in server.calls)
            server.calls.append(call)
            server.active += 1
            server.most_active = max(server.most_active, server.active)
        answer = server.script(call, earlier)
        with server.lock:
            server.active -= 1
        answer = completion(answer) if isinstance(answer, str) else answer
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        with suppress(ConnectionError):  # The client may have stopped waiting.
            self.send_response(answer.status)
            for header in (("Content-Length", len(data) + answer.missing_bytes), *answer.headers):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def serving(script):
    """`script(call, earlier)` gives a reply's text or an Answer; `earlier` counts the calls with the same text."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.script, server.calls, server.lock, server.active, server.most_active = script, [], threading.Lock(), 0, 0
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def translate(url, lines, *flags, env=NO_KEY, **settings):
    return run("translate", "some/model:7b", "--endpoint", url, "--src", "en", "--tgt", "de", *flags,
               stdin="".join(f"{line}\n" for line in lines), env=env, **settings)
