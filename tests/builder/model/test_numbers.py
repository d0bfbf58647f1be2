import pytest

from filingmill_builder.model.numbers import NIL, TEXT, VALUE, YEAR, kind_of, parse_number


@pytest.mark.parametrize(
    ("text", "digits", "currency", "unit"),
    [
        ("1,204", "1204", "", ""),
        ("$(1,204.5)", "-1204.5", "$", ""),
        ("(12.5)%", "-12.5", "", "%"),
        ("(12.5%)", "-12.5", "", "%"),
        ("−.25", "-.25", "", ""),
        ("₹1,20,000", "120000", "₹", ""),
        ("△1,200", "-1200", "", ""),
        ("€1.234,56", "1234.56", "€", ""),
        ("15 455", "15455", "", ""),
        ("35 bps", "35", "", "bps"),
        ("2.5x", "2.5", "", "x"),
        ("▽12", None, "", ""),
        ("1,5", None, "", ""),
    ],
)
def test_a_value_is_read_in_its_parts(text, digits, currency, unit):
    assert kind_of(text) == VALUE
    assert parse_number(text)[:3] == (digits, currency, unit)


def test_marks_are_no_part_of_the_value():
    assert parse_number("(310) (a)*") == ("-310", "", "", ("(a)", "*"))


@pytest.mark.parametrize(
    ("text", "kind"), [("2024", YEAR), ("$ —", NIL), ("n/a", NIL), ("Note 4", TEXT), ("", TEXT)]
)
def test_other_kinds(text, kind):
    assert kind_of(text) == kind
