"""The rules that only Korean text needs, in whatever format it came."""
