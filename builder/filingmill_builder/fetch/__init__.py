"""Downloading filings from EDGAR and DART: politely, resumably, and never an error page."""
