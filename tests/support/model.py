"""A scripted model behind OpenAI's chat API, on loopback."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-4f9a1c7e2b8d6035"
# litellm knows this model's price.
NAME = "openai/gpt-4o"


@dataclass
class Raw:
    """An HTTP reply as it is: an error, or a body that is no completion."""

    status: int
    body: str = '{"error": {"message": "It went wrong."}}'
    headers: dict = field(default_factory=lambda: {"Retry-After": "0"})


def call(name, arguments):
    """A turn that calls one tool. Arguments given as a string are sent as they are."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"tool_calls": [{"type": "function", "function": {"name": name, "arguments": text}}]}


class ModelServer:
    """Use it in `with`. `script` is a list of turns, whose last repeats, or a function of the request's body.

    A turn is text, a message such as `call` gives, or Raw. Each costs 1,000 tokens in and 100 out.
    """

    def __init__(self, script):
        self.script = script
        # The body of every request, those with a wrong key too.
        self.requests = []
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        self.env = {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": self.url}

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def reply(self, body, key):
        with self._lock:
            self.requests.append(body)
            number = len(self.requests)
        if key != KEY:
            return Raw(401, json.dumps({"error": {"message": f"Incorrect API key provided: {key}."}}))
        turn = self.script(body) if callable(self.script) else self.script[min(number, len(self.script)) - 1]
        if isinstance(turn, Raw):
            return turn
        message = {"role": "assistant", **({"content": turn} if isinstance(turn, str) else turn)}
        if calls := message.get("tool_calls"):
            message["tool_calls"] = [{"id": f"call_{number}_{n}", **one} for n, one in enumerate(calls)]
        reason = message.pop("finish_reason", "tool_calls" if calls else "stop")
        completion = {
            "id": f"chatcmpl-{number}",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100},
        }
        return Raw(200, json.dumps(completion), {})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.model.reply(body, self.headers.get("Authorization", "").removeprefix("Bearer "))
        data = reply.body.encode()
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
