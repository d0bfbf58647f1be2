"""EDGAR-OCR: fresh pictures of filing tables, and the scoring of what engines read in them."""
