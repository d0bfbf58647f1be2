"""Whether a Chat Completions reply is a whole answer. Stored replies are judged the same way."""

import re
from typing import Any

from filingmill_builder.ocr import Stop
from filingmill_builder.ocr.markup import without_reasoning

_FINISH_REASONS: frozendict[str, Stop] = frozendict(
    {
        **dict.fromkeys(("length", "max_tokens", "model_length", "cut_off"), "cut_off"),
        **dict.fromkeys(("content_filter", "safety", "recitation", "filtered"), "filtered"),
        **dict.fromkeys(("refusal", "refused"), "refused"),
    }
)
_APOLOGY = re.compile(
    r"(?:(?:I['’]m|I am) sorry|Sorry|I apologi[sz]e|)[,. ]*(?:but )?"
    r"I(?: can['’]t| cannot| won['’]t|(?:['’]m| am) (?:unable|not able) to) "
    r"(?:assist|help|transcribe|provide|comply|process|fulfil)[^|<]{0,300}"
)


def stop_of(finish_reason: object, text: str, refusal: object = None) -> Stop | None:
    """Many models refuse in a sentence, and their server reports an ordinary end.

    >>> stop_of("length", "|a|"), stop_of("stop", "I'm sorry, but I can't assist with that.")
    ('cut_off', 'refused')
    """
    if stop := _FINISH_REASONS.get(str(finish_reason).lower()):
        return stop
    return "refused" if refusal or _APOLOGY.fullmatch(without_reasoning(text)) else None


def stop_in(completion: Any, text: str) -> Stop | None:
    """The same for a reply's own JSON, which for other engines has no `choices`."""
    match completion:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            return stop_of(choice.get("finish_reason"), text, message.get("refusal"))
        case {"error": {"code": "content_filter" | "content_policy_violation"}}:
            return "filtered"
    return None
