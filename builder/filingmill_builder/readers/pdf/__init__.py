"""PDF: the text layer through PDFium, and an OCR engine for pages that have none."""
