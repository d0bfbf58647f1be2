"""Cards and charts for datasets and benchmark sets, and publishing them to the Hugging Face Hub."""

from filingmill_cards.card import write_card

__all__ = ["write_card"]
