"""EDGAR-Forecast: predict numbers in a hidden 10-Q from the filings before it."""
