"""Text placed by coordinates, whatever its format, to blocks in reading order."""

from builder.geometry.flow import arrange
from builder.geometry.shapes import Box, Rule

__all__ = ["Box", "Rule", "arrange"]
