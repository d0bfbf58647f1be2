"""A scripted model service on loopback, for the real SDKs to call."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: object
    json: dict


class ModelServer:
    """`handler(request)` returns a JSON value, `(status, body, headers)`, or None to hang up."""

    def __init__(self, handler):
        self.requests = []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                request = Request(self.path, self.headers, json.loads(body))
                outer.requests.append(request)
                reply = handler(request)
                if reply is not None:
                    self.reply(*(reply if isinstance(reply, tuple) else (200, reply, {})))

            def reply(self, status, body, headers):
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in {"Content-Type": "application/json", **headers}.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


def completion(text, finish_reason="stop", usage=(100, 20)):
    """A reply of the Chat Completions API."""
    message = {"role": "assistant", "content": text}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": usage
        and {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)},
    }


def ocr_response(pages):
    """A reply of Mistral OCR. A page is its Markdown, or that and its HTML tables by id."""
    described = []
    for index, page in enumerate(pages):
        markdown, tables = (page, {}) if isinstance(page, str) else page
        described.append(
            {
                "index": index,
                "markdown": markdown,
                "images": [],
                "dimensions": {"dpi": 200, "height": 2200, "width": 1700},
                "tables": [{"id": id, "content": tables[id], "format": "html"} for id in tables],
            }
        )
    usage = {"pages_processed": len(pages), "doc_size_bytes": 1}
    return {"pages": described, "model": "mistral-ocr-2512", "usage_info": usage}
