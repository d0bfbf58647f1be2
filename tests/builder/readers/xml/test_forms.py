"""Described forms: each value stands in its own record, under its own label."""

from datetime import date
from pathlib import Path

import pytest
from xml_forms import FORM_4, N_PORT, SEC, convert, holding, information_table

import filingmill
from filingmill_builder.model.metadata import Filer
from filingmill_builder.parse.xml.description import read_description


def test_footnotes_are_tied_to_their_cells():
    result = convert(FORM_4)
    assert result.row("1500")["Price"] == "41.20 (F1)"
    assert result.row("75")["Price"] == "(F2)"
    assert result.row("F1")["Text"] == "A weighted average of several trades."


def test_a_form_4_keeps_its_own_columns_and_spells_out_the_codes_used():
    result = convert(FORM_4)
    assert result.markdown.startswith("# Form 4/A: Statement of changes in beneficial ownership\n")
    assert result.row("250") == {
        "Title of security": "Common Stock",
        "Transaction date": "2025-03-04",
        "Reportable on form": "4",
        "Code": "P",
        "Amount": "250",
        "Price": "39.75",
    }
    assert "S = open market or private sale; G = bona fide gift)" in result.markdown
    assert "grant or award" not in result.markdown


def test_joint_owners_have_a_section_each():
    _, first, second = convert(FORM_4).markdown.split("## Reporting person ")
    assert "|Name|Harrow Capital LP|\n|Officer|Yes|\n|Officer's title|Treasurer|" in first
    assert "|Name|Harrow GP LLC|\n|Officer|Yes|\n|Officer's title|Secretary|" in second


def test_a_bare_form_states_its_metadata():
    four, fund = convert(FORM_4).document.metadata, convert(N_PORT).document.metadata
    assert (four.form_type, four.company, four.cik) == ("4/A", "Oxbow Tile Inc", "0009900017")
    assert four.period == date(2025, 3, 3)
    assert four.filers[2] == Filer("reporting owner", "Harrow GP LLC", "0000000072")
    assert fund.filers == (Filer("filer", "Larkspur Trust", "0009900021"),)
    assert (fund.source, fund.period) == ("edgar", date(2025, 6, 30))


@pytest.mark.parametrize("root", ["ownershipDocument", "unknownForm"])
def test_an_access_code_is_written_nowhere(root):
    leaky = "<!-- <ccc>s3cr#t</ccc> --><remarks>Use <ccc>s3cr#t</ccc> now."
    result = convert(FORM_4.replace("<remarks>", leaky).replace("ownershipDocument", root))
    assert "s3cr" not in result.markdown + repr(result.audit)
    assert "rptOwnerCcc" in [omission.text for omission in result.audit.omissions]


def test_each_branch_of_n_port_is_a_table_of_whole_records():
    result = convert(N_PORT)
    assert result.row("Elmsworth Water") == {
        "#": "1",
        "Name": "Elmsworth Water",
        "ISIN": "US0000000017",
        "Asset type": "DBT",
        "Maturity": "2031-01-15",
        "Annualized rate (%)": "4.250",
    }
    swap = result.row("Rate swap")
    assert (swap["Receipts: fixed rate"], swap["Payments: fixed rate"]) == ("3.10", "2.90")
    assert (swap["Counterparty name #2"], swap["Counterparty LEI #2"]) == ("Birch Bank", "LEI-B")
    assert result.markdown.index("Oxbow Tile") < result.markdown.index("**Debt securities**")


def test_a_long_list_within_a_record_points_back_to_it():
    result = convert(N_PORT)
    number = result.row("Harrow Bank repo")["#"]
    assert result.row("4100") == {"#": number, "Principal amount": "4100", "Value": "4250"}


def test_attributes_stand_under_their_labels_in_the_forms_order():
    assert "|Month 2|23|22|21|" in convert(N_PORT).markdown


def test_a_constant_column_is_stated_once_and_an_empty_one_left_out():
    table = information_table(holding("OXBOW", "99123E105", 7), holding("ALDER", "009912108", 8))
    result = convert(table)
    assert result.markdown.count("COM") == 1
    assert "|Unit|SH (shares)|" in result.markdown
    assert "Put" not in result.markdown
    assert [row["CUSIP"] for row in result.rows()] == ["99123E105", "009912108"]


def test_a_column_that_one_record_lacks_is_not_constant():
    extra = "<figi>BBG1</figi>"
    result = convert(information_table(*[holding(x, 1, 2, extra * (x != "C")) for x in "ABC"]))
    assert [row.get("FIGI") for row in result.rows()] == ["BBG1", "BBG1", None]


def test_what_a_description_lacks_is_written_in_its_place():
    newer = FORM_4.replace(
        "<issuerName>", '<newBranch kind="rare"><size>5</size></newBranch><issuerName>'
    )
    newer = newer.replace("<value>39.75</value>", "<value>39.75</value><venue>XOFF</venue>")
    result = convert(newer)
    assert "|CIK|9900017|\n|New branch: kind|rare|\n|New branch: size|5|\n|Name|" in result.markdown
    assert result.row("250")["Price: venue"] == "XOFF"


def test_an_unknown_code_stays_as_filed():
    assert convert(FORM_4.replace(">P<", ">QQ<")).row("250")["Code"] == "QQ"


def test_a_narrative_keeps_its_paragraphs_and_an_address_is_one_line():
    markdown = convert(f"""<edgarSubmission xmlns="{SEC}/schedule13D"><formData>
        <coverPageHeader><issuerInfo><address>
          <street1>1 Quay Rd</street1><city>Hong Kong</city><stateOrCountry>K3</stateOrCountry>
        </address></issuerInfo></coverPageHeader>
        <items1To7><item4><transactionPurpose>To *invest*
          in the issuer.

          # 2 is to talk.</transactionPurpose></item4></items1To7>
        </formData></edgarSubmission>""").markdown
    assert "|Issuer address|1 Quay Rd, Hong Kong, K3 (Hong Kong)|" in markdown
    assert "transaction\n\nTo \\*invest\\* in the issuer.\n\n\\# 2 is to talk.\n" in markdown


def test_a_flat_form_is_divided_as_it_is_printed():
    markdown = convert(f"""<edgarSubmission xmlns="{SEC}/mafiler"><formData>
        <firmName>Alder Advisors</firmName><novelty>kept</novelty>
        <numberOfEmployees>4</numberOfEmployees></formData></edgarSubmission>""").markdown
    assert "|Firm name|Alder Advisors|\n|Novelty|kept|\n\n## Item 4. " in markdown


def test_an_exhibit_103_in_xml_comments_is_read():
    exhibit = (
        "<!-- Narrative --><assetdata><!-- Item 3(c)(4). The term -- in months. --></assetdata>"
    )
    assert "Narrative\n\nItem 3(c)(4). The term – in months.\n" in convert(exhibit).markdown


def test_the_original_n_mfp_has_a_schedule():
    security = """<scheduleOfPortfolioSecurities><CUSIPMember>{}</CUSIPMember>
        <AssetsNet>{}</AssetsNet></scheduleOfPortfolioSecurities>"""
    result = convert(f"""<edgarSubmission xmlns="{SEC}/nmfp"><submissionType>N-MFP</submissionType>
        <EntityCentralIndexKey>9900021</EntityCentralIndexKey>
        <scheduleOfPortfolioSecuritiesList>{security.format("00A", 5)}{security.format("00B", 6)}
        </scheduleOfPortfolioSecuritiesList></edgarSubmission>""")
    assert result.row("00B") == {"CUSIP": "00B", "Net assets": "6"}
    assert result.document.metadata.cik == "0009900021"


@pytest.mark.parametrize(
    ("filed", "unit"),
    [("20230102", " (thousands of dollars)"), ("20230103", " (dollars)"), ("", "")],
)
def test_a_13f_says_its_unit_by_the_day_of_filing(tmp_path, filed, unit):
    cover = f"""<edgarSubmission xmlns="{SEC}/thirteenffiler"><formData><summaryPage>
        <tableValueTotal>15</tableValueTotal></summaryPage></formData></edgarSubmission>"""
    table = information_table(holding("OXBOW", "99123E105", 7), holding("ALDER", "009912108", 8))
    header = "ACCESSION NUMBER:\t0009900021-23-000001\nCONFORMED PERIOD OF REPORT:\t20220930\n"
    header += f"FILED AS OF DATE:\t{filed}\n" if filed else ""
    documents = "".join(
        f"<DOCUMENT>\n<TYPE>{kind}\n<TEXT>\n<XML>\n{xml}\n</XML>\n</TEXT>\n</DOCUMENT>\n"
        for kind, xml in [("13F-HR", cover), ("INFORMATION TABLE", table)]
    )
    path = tmp_path / "13f.txt"
    path.write_text(
        f"<SEC-DOCUMENT>\n<SEC-HEADER>\n{header}</SEC-HEADER>\n{documents}</SEC-DOCUMENT>\n",
        "utf-8",
    )
    filing = filingmill.convert(path)
    assert f"|CUSIP|Value{unit}|" in filing.markdown
    assert f"|Information table value total{unit}|15|" in filing.markdown
    assert filing.audit.passed


def test_an_n_cen_has_the_forms_items_and_spells_out_flags_and_places():
    markdown = convert(f"""<edgarSubmission xmlns="{SEC}/ncen"><formData><registrantInfo>
        <registrantFullName>Y</registrantFullName>
        <registrantstreet1>1 Quay Rd</registrantstreet1><registrantcountry>KY</registrantcountry>
        <isRegistrantFirstFiling>Y</isRegistrantFirstFiling>
        <isRegistrantLastFiling>N</isRegistrantLastFiling>
        </registrantInfo></formData></edgarSubmission>""").markdown
    assert "### Item B.1. Background information\n\n|-|-|\n|Full name|Y|" in markdown
    assert "|Address|1 Quay Rd, KY (Cayman Islands)|\n\n### Item B.4. " in markdown
    assert "|First filing on this form|Yes|\n|Last filing on this form|No|" in markdown


def test_a_place_is_named_from_its_own_forms_list():
    form_c = f'<edgarSubmission xmlns="{SEC}/formc"><jurisdictionOrganization>KY'
    assert "|KY (Kentucky)|" in convert(form_c + "</jurisdictionOrganization>").markdown
    fund = convert(N_PORT.replace("<valUSD>", "<invCountry>KY</invCountry><valUSD>"))
    assert "|Country (KY = Cayman Islands)|" in fund.markdown


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('sales="13"', 'sales="13" item="odd"'),
        (">NPORT-P<", "><p>odd</p>NPORT-P<"),
        ("<assetCat>EC", "<k>1</k><k>2</k>odd " * 5 + "<assetCat>EC"),
    ],
    ids=["a field named as our column", "a type of two lines", "many texts in a record"],
)
def test_an_odd_field_is_written_and_passes_the_audit(old, new):
    assert "odd" in convert(N_PORT.replace(old, new)).markdown


def test_unknown_xml_has_no_flags():
    assert "|Is open?|Y|" in convert("<r><isOpen>Y</isOpen></r>").markdown


def test_gfm_passes_the_audit_too():
    assert "| | |\n|-|-|\n|Form|4/A|" in convert(FORM_4, dialect="gfm").markdown


OPTIONS = {"", "label", "section", "table", "bulk", "row", "caption", "branch", "flat", "divided"}
OPTIONS |= {"starts", "order", "keep", "joined", "mark", "prose", "flag", "codes", "fact", "hidden"}
OPTIONS |= {"item", "unit", "dated", "place"}


def test_descriptions_use_only_known_options_and_lists():
    manual = (Path(__file__).parents[4] / "docs" / "forms.md").read_text("utf-8")
    assert all(f"`{option}" in manual for option in OPTIONS - {"label"})
    for name in set(read_description("catalog")["forms"].values()):
        lists = read_description(name)
        for key, line in lists["fields"].items():
            for word, _, argument in (option.partition(" ") for option in line.split(" | ")):
                assert word in OPTIONS, (name, key)
                assert word != "codes" or argument in lists or argument == "iso", (name, key)
                assert word != "starts" or argument in lists["fields"], (name, key)
