"""PDFs drawn for tests. Places are in points from the top left of a letter page."""

import zlib

HEIGHT = 792
PICTURE = "q {} 0 0 {} {} {} cm BI /W 2 /H 2 /CS /G /BPC 8 /F /AHx ID 20e0e020> EI Q\n"


def text(words, left, top, size=10, bold=False, font=None):
    escaped = words.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /F{font or 1 + bold} {size} Tf {left} {HEIGHT - top} Td ({escaped}) Tj ET\n"


def figure(words, right, top):
    """Digits, which are all of one width, set flush right."""
    return text(words, right - sum(5.56 if c.isdigit() or c == "$" else 3 for c in words), top)


def rule(left, top, right, bottom):
    return f"{left} {HEIGHT - top} m {right} {HEIGHT - bottom} l S\n"


def box(left, top, right, bottom):
    """A rectangle's path, still to be filled or clipped to."""
    return f"{left} {HEIGHT - bottom} {right - left} {bottom - top} re "


def picture(left, top, right, bottom):
    return PICTURE.format(right - left, bottom - top, left, HEIGHT - bottom)


def grid(xs, ys):
    levels = "".join(rule(xs[0], y, xs[-1], y) for y in ys)
    return levels + "".join(rule(x, ys[0], x, ys[-1]) for x in xs)


def stream(data, settings=""):
    return f"<</Length {len(data)}{settings}>>\nstream\n{data}\nendstream"


def drawn(*pages, packed=False, more=(), catalog="", page="", fonts="", resources=""):
    """`more` are objects 5 and up, to which the catalog, pages, fonts and resources may refer."""
    standard = [f"<</Type/Font/Subtype/Type1/BaseFont/Helvetica{x}>>" for x in ("", "-Bold")]
    kids = " ".join(f"{5 + len(more) + 2 * n} 0 R" for n in range(len(pages)))
    tree = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"
    heads = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", tree, *standard, *more]
    objects = [head.encode() for head in heads]
    for content in pages:
        data = zlib.compress(content.encode("cp1252")) if packed else content.encode("cp1252")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects) + 2} 0 R{page}"
            f"/Resources<</Font<</F1 3 0 R/F2 4 0 R{fonts}>>{resources}>>>>".encode()
        )
        settings = b"/Length %d%b" % (len(data), b"/Filter/FlateDecode" * packed)
        objects.append(b"<<%b>>\nstream\n%b\nendstream" % (settings, data))
    data, offsets = b"%PDF-1.4\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(b"%010d 00000 n \n" % len(data))
        data += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    size = len(objects) + 1
    index = b"xref\n0 %d\n0000000000 65535 f \n%b" % (size, b"".join(offsets))
    trailer = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (size, len(data))
    return data + index + trailer
