@pytest.mark.parametrize(
    "html",
    [
        "<div style='text-indent:-9999px'><table><tr><td>Seen</td></tr></table></div>",
        "<p><span style='text-indent:-9999px'>Seen</span></p>",
        "<p style='color:transparent;text-shadow:1px 1px red'>Seen</p>",
    ],
)
def test_text_that_only_seems_hidden_is_owed(html):
    page = f"<html><body>{html}<p>More</p></body></html>".encode()
    assert filingmill.audit(page, "Seen\n\nMore\n").passed
    assert not filingmill.audit(page, "More\n").passed
