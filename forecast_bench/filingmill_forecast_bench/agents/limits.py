"""How far an agent may go on one instance."""

from dataclasses import dataclass

from filingmill_builder.base.errors import SetupError
lazy from filingmill_forecast_bench.agents.conversation import Conversation

LAST_CALL = "You have reached a limit. Give your best answers now."


@dataclass(frozen=True)
class Limits:
    """For one instance. At a limit the model gets one more turn, in which it can only answer.

    `context` is the size of a request, in tokens, past which old results are dropped.
    """

    turns: int = 40
    tokens: int = 2_000_000
    seconds: float = 1800
    context: int = 100_000

    def __post_init__(self) -> None:
        if min(self.turns, self.tokens, self.seconds, self.context) <= 0:
            raise SetupError("the limits on turns, tokens, time and context must be above 0")

    def reached(self, conversation: Conversation) -> str:
        if conversation.replies >= self.turns:
            return "turn limit"
        if conversation.usage.total >= self.tokens:
            return "token limit"
        return "time limit" if conversation.seconds >= self.seconds else ""
