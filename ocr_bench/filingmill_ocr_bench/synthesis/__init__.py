"""Making a fresh table out of a real one, and a picture of it."""
