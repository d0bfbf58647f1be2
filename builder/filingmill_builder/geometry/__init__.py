"""Text placed by coordinates, whatever its format, to blocks in reading order."""

from filingmill_builder.geometry.flow import arrange
from filingmill_builder.geometry.shapes import Box, Rule

__all__ = ["Box", "Rule", "arrange"]
