"""PDF pages as characters and strokes, through PDFium in a process of its own."""
