"""PDFs drawn for tests. Places are in points from the top left of a letter page."""

import zlib

HEIGHT = 792


def text(words, left, top, size=10, bold=False):
    escaped = words.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /F{1 + bold} {size} Tf {left} {HEIGHT - top} Td ({escaped}) Tj ET\n"


def figure(words, right, top):
    """Digits, which are all of one width, set flush right."""
    return text(words, right - sum(5.56 if c.isdigit() or c == "$" else 3 for c in words), top)


def rule(left, top, right, bottom):
    return f"{left} {HEIGHT - top} m {right} {HEIGHT - bottom} l S\n"


def drawn(*pages, packed=False):
    fonts = [f"<</Type/Font/Subtype/Type1/BaseFont/Helvetica{x}>>".encode() for x in ("", "-Bold")]
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    tree = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode()
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", tree, *fonts]
    for page in pages:
        stream = zlib.compress(page.encode("cp1252")) if packed else page.encode("cp1252")
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R"
            b"/Resources<</Font<</F1 3 0 R/F2 4 0 R>>>>>>" % (len(objects) + 2)
        )
        settings = b"/Length %d%b" % (len(stream), b"/Filter/FlateDecode" * packed)
        objects.append(b"<<%b>>\nstream\n%b\nendstream" % (settings, stream))
    data, offsets = b"%PDF-1.4\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(b"%010d 00000 n \n" % len(data))
        data += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    size = len(objects) + 1
    index = b"xref\n0 %d\n0000000000 65535 f \n%b" % (size, b"".join(offsets))
    trailer = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (size, len(data))
    return data + index + trailer
