"""A loopback stand-in for the Messages API, which plays back a script of streamed replies."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def reply(*blocks, stop=None):
    """The events of a message. A block is a text, or a tool's name and arguments."""
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": []}
    usage = {"input_tokens": 1, "output_tokens": 1}
    events = [{"type": "message_start", "message": message | {"usage": usage}}]
    for index, block in enumerate(blocks):
        if isinstance(block, str):
            start, kind, field, whole = {"type": "text", "text": ""}, "text_delta", "text", block
        else:
            start = {"type": "tool_use", "id": f"toolu_{index}", "name": block[0], "input": {}}
            kind, field, whole = "input_json_delta", "partial_json", json.dumps(block[1])
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        for part in (whole[:3], whole[3:]):
            delta = {"type": kind, field: part}
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    stop = stop or ("end_turn" if all(isinstance(b, str) for b in blocks) else "tool_use")
    ending = {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
    return [*events, ending, {"type": "message_stop"}]


def error(kind, message=""):
    return {"type": "error", "error": {"type": kind, "message": message or kind}}


class Api(ThreadingHTTPServer):
    """Each step of `script` is a list of events, a status with a body, or a function of the
    request that gives one of those. The last step repeats. The event "hang" waits for `release`,
    and "drop" breaks the connection.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests = [], []
        self.release = threading.Event()

    def handle_error(self, *_):
        """A client that was interrupted has simply gone."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        script, requests = self.server.script, self.server.requests
        step = script[min(len(requests), len(script) - 1)]
        requests.append(request | {"key": self.headers["authorization"]})
        step = step(request) if callable(step) else step
        streaming = isinstance(step, list)
        self.send_response(200 if streaming else step[0])
        self.send_header("content-type", "text/event-stream" if streaming else "application/json")
        self.send_header("transfer-encoding", "chunked")
        self.send_header("retry-after-ms", "1")
        self.send_header("connection", "close")
        self.end_headers()
        for event in step if streaming else [step[1]]:
            if event == "drop":
                return
            if event == "hang":
                self.server.release.wait(60)
                continue
            text = json.dumps(event)
            data = (f"event: {event['type']}\ndata: {text}\n\n" if streaming else text).encode()
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass
