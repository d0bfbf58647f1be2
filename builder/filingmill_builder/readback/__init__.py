"""Any converter's Markdown or HTML read back, as plain text or as blocks."""
