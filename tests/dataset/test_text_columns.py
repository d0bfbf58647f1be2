"""The columns to filter on, and the scan for personal numbers. All numbers are invented."""

import pytest

from filingmill_builder.dataset.personal import (
    ACCOUNT,
    RESIDENT,
    SOCIAL_SECURITY,
    masked,
    personal_numbers,
)
from filingmill_builder.dataset.text_columns import text_columns

PERSONAL = [
    ("Mira Odderby, {}, trustee", "219-09-9999", SOCIAL_SECURITY),
    (
        "S.S. or I.R.S. Identification No. of Above Person\n\n  Mira   {}",
        "219-09-9999",
        SOCIAL_SECURITY,
    ),
    ("**Social Security Number:** {}.", "219099999", SOCIAL_SECURITY),
    ("Signé — SSN: {}", "219 09 9999", SOCIAL_SECURITY),
    ("|SS\\#|{}|", "219‑09‑9999", SOCIAL_SECURITY),
    (
        "|Name|Soc. Sec. No.|CUSIP|\n|-|-|-|\n|Mira|{}|037833100|\n|Al| |594918104|",
        "219099999",
        SOCIAL_SECURITY,
    ),
    ("홍길동({})", "800101-1234560", RESIDENT),
    ("주민등록번호: {}", "210101-3123456", RESIDENT),
    ("주민번호 {}", "8001011234560", RESIDENT),
    ("Wire to Tollmere Bank, ABA 021000021, Account No. {}", "4410-228-19", ACCOUNT),
    ("Checking account \\#{}", "00441022819", ACCOUNT),
    ("입금계좌: 국민은행 {}", "123456-78-901234", ACCOUNT),
    ("IBAN: {} BIC", "DE89 3704 0044 0532 0130 00", ACCOUNT),
]
IMPERSONAL = [
    "I.R.S. Employer Identification No. 12-3456789",
    "S.S. or I.R.S. Identification No. 123456789",
    "Accession number 0009900001-24-000007, file 333-12-3456",
    "|Issuer|CUSIP|\n|-|-|\n|Rope Inc|037-83-3100|",
    "Part number: 219-09-9999; telephone 219-099-9999; lot 1219-09-9999; 219-09-9999-01",
    "SSN 000-00-0000, 666-12-3456, 900-12-3456, XXX-XX-1234",
    "Social Security taxes of 219099999 dollars",
    "법인등록번호 110111-1234569, 사업자등록번호 123-45-67890",
    "주민(법인)등록번호 110111-1234569",
    "Order 800101-1234561, 주민등록번호 801301-1234560",
    "Account No. 4410228 of the ledger",
    "The bank's account number 2024-03-05, and its accounts: 4,410,228",
    "IBAN DE89 3704 0044 0532 0130 01",
]


@pytest.mark.parametrize(("context", "number", "kind"), PERSONAL)
def test_a_personal_number_is_found_and_masked(context, number, kind):
    text = ("Rope 1234567. " * 90 + "\n" + context.format(number)).encode()
    assert [(text[a:b].decode(), found) for a, b, found in personal_numbers(text)] == [
        (number, kind)
    ]
    hidden = "".join("X" if char.isdigit() else char for char in number)
    assert masked(text) == text.replace(number.encode(), hidden.encode())
    assert personal_numbers(masked(text)) == []


@pytest.mark.parametrize("text", IMPERSONAL)
def test_other_numbers_are_left_alone(text):
    assert personal_numbers(text.encode()) == []


def test_a_number_is_found_wherever_it_stands_among_others():
    for distance in range(0, 1300, 13):
        text = b"1234567" + b" " * (1 + distance) + b"SSN 219099999 or 219-09-9998"
        assert len(personal_numbers(text)) == 2


def test_shares_of_tables_digits_and_repeated_lines():
    columns = text_columns(b"Rope\n\n|a|12|\n\nRope\n```\nTwine    (30)\n     7 is it.\n```\n")
    assert [columns[f"{name}_share"] for name in ("table", "digit", "repeated_line")] == [
        round(count / 46, 4) for count in (6 + 13, 5, 4 + 3)
    ]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The company sold rope.", "en"),
        ("당사는 밧줄을 판매합니다 (ROPE).", "ko"),
        ("当社はロープを販売しています。", "ja"),
        ("La empresa y sus filiales venden cuerda para los barcos del puerto.", "es"),
        ("Die Firma und der Vorstand haben das Seil mit den Kunden geprüft.", "de"),
        ("|1|2|", None),
    ],
)
def test_the_language(text, language):
    assert text_columns(text.encode())["language"] == language
