"""From the grid that a source draws to the table that a reader sees."""
