"""One question to a model on any OpenAI-compatible server."""

import os
from typing import Any

import openai
from openai.types.chat import ChatCompletion, ChatCompletionContentPartParam

from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_builder.ocr import Reply
from filingmill_builder.ocr.markup import without_reasoning
from filingmill_builder.ocr.service import TimedClient, address, failure
from filingmill_builder.ocr.stops import stop_in

RETRIES = 6
_TIMEOUT_SECONDS = 600.0


class Connection:
    """A client for OPENAI_BASE_URL, or for OpenAI. A server of one's own needs no key."""

    def __init__(self, name: str) -> None:
        self.key = os.environ.get("OPENAI_API_KEY", "").strip()
        server = address("OPENAI_BASE_URL")
        if not self.key and not server:
            raise SetupError(f"{name} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server")
        self.http = TimedClient()
        self.client = openai.OpenAI(
            api_key=self.key or "none",
            base_url=server,
            http_client=self.http,
            max_retries=RETRIES,
            timeout=_TIMEOUT_SECONDS,
        )


class Chat:
    def __init__(
        self, model: str, temperature: float | None = None, max_tokens: int | None = None
    ) -> None:
        self.name = f"openai:{model}"
        self._connection = Connection(self.name)
        self._completions = self._connection.client.chat.completions
        # OpenAI's reasoning models refuse the older name, and some other servers ignore the newer.
        host = self._connection.client.base_url.host
        is_openai = host.endswith((".openai.com", ".azure.com"))
        limit = "max_completion_tokens" if is_openai else "max_tokens"
        options = {"model": model, "temperature": temperature, limit: max_tokens}
        self._options: dict[str, Any] = {k: v for k, v in options.items() if v is not None}

    def ask(self, content: str | list[ChatCompletionContentPartParam]) -> Reply:
        try:
            completion = self._completions.create(
                messages=[{"role": "user", "content": content}], **self._options
            )
        except openai.APIStatusError as error:
            if stop := stop_in({"error": error.body}, ""):
                return Reply(
                    [""], {"error": error.body}, self._connection.http.seconds(), stop=stop
                )
            key = self._connection.key
            raise failure(self.name, error.status_code, error.response.text, key) from None
        except openai.APIError as error:
            raise ServiceError(f"{self.name} cannot be reached: {error}") from None
        except ValueError:
            raise ServiceError(f"{self.name} sent a reply that is not JSON") from None
        return self._reply(completion, self._connection.http.seconds())

    def _reply(self, completion: ChatCompletion, seconds: float) -> Reply:
        # Gateways report an outage with status 200 and a page of HTML, or with no choices.
        choice = next(iter(getattr(completion, "choices", None) or []), None)
        if choice is None or choice.message is None or str(choice.finish_reason) == "error":
            raise ServiceError(f"{self.name} sent a reply with no answer in it")
        usage = completion.usage
        text = _answer(choice.message.content)
        raw = completion.to_dict(mode="json", warnings=False)
        return Reply(
            [text],
            raw,
            seconds,
            usage.prompt_tokens if usage else None,
            usage.completion_tokens if usage else None,
            stop_in(raw, text),
        )


def _answer(content: object) -> str:
    """The text of a message, without the reasoning that some servers leave in front of it."""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content if isinstance(part, dict))
    return without_reasoning(str(content or ""))
