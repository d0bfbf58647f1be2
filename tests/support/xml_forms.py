"""Small forms of invented companies, and ways to convert them and look at the result."""

from dataclasses import dataclass

from filingmill_builder.audit.xml import audit_form
from filingmill_builder.base.body import Body
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.reading import Reading
from filingmill_builder.parse.xml.harvest import Parsed
from filingmill_builder.parse.xml.parsing import parse
from filingmill_builder.readback.tables import read_tables
from filingmill_builder.readers.xml import read_form
from filingmill_builder.writers.markdown import write

SEC = "http://www.sec.gov/edgar"


@dataclass
class Result:
    parsed: Parsed
    document: Reading
    markdown: str
    audit: Audit

    def rows(self):
        """Each row of each table with a header, by its headers without their keys to codes."""
        found = []
        for table in read_tables(self.markdown):
            header, *rows = table.grid()
            if table.header_rows and header[0] != "In every row:":
                labels = [x.rpartition(" (")[0] if " = " in x else x for x in header]
                found += [{a: b for a, b in zip(labels, row, strict=True) if b} for row in rows]
        return found

    def row(self, value):
        (found,) = [row for row in self.rows() if value in row.values()]
        return found


def convert(xml, dialect="mmd", filed=None):
    """Convert, and insist that the audit passes."""
    parsed = parse(Body.of(xml.encode() if isinstance(xml, str) else xml), filed)
    document = read_form(parsed)
    markdown = write(document.blocks, dialect)
    audit = audit_form(parsed, markdown)
    assert audit.missing == ()
    return Result(parsed, document, markdown, audit)


def holding(name, cusip, value, extra=""):
    return f"""
  <infoTable>
    <nameOfIssuer>{name}</nameOfIssuer><titleOfClass>COM</titleOfClass><cusip>{cusip}</cusip>
    <value>{value}</value>
    <shrsOrPrnAmt><sshPrnamt>{value}0</sshPrnamt><sshPrnamtType>SH</sshPrnamtType></shrsOrPrnAmt>
    <putCall/>{extra}
  </infoTable>"""


def information_table(*holdings):
    namespace = f"{SEC}/document/thirteenf/informationtable"
    body = "".join(holdings)
    return (
        f'<?xml version="1.0"?>\n<informationTable xmlns="{namespace}">{body}\n</informationTable>'
    )


def many_holdings(count):
    return [holding(f"MILL {n} CO", f"{n:05}E105", 1000 + n) for n in range(count)]


def _owner(cik, name, title):
    return f"""
  <reportingOwner>
    <reportingOwnerId>
      <rptOwnerCik>{cik}</rptOwnerCik><rptOwnerCcc>s3cr#t{cik}</rptOwnerCcc>
      <rptOwnerName>{name}</rptOwnerName>
    </reportingOwnerId>
    <reportingOwnerRelationship>
      <isOfficer>1</isOfficer><officerTitle>{title}</officerTitle>
    </reportingOwnerRelationship>
  </reportingOwner>"""


def _transaction(day, code, shares, price):
    return f"""
    <nonDerivativeTransaction>
      <securityTitle><value>Common Stock</value></securityTitle>
      <transactionDate><value>2025-03-{day}</value></transactionDate>
      <transactionCoding>
        <transactionFormType>4</transactionFormType><transactionCode>{code}</transactionCode>
      </transactionCoding>
      <transactionAmounts>
        <transactionShares><value>{shares}</value></transactionShares>
        <transactionPricePerShare>{price}</transactionPricePerShare>
      </transactionAmounts>
    </nonDerivativeTransaction>"""


FORM_4 = f"""<?xml version="1.0"?>
<ownershipDocument>
  <documentType>4/A</documentType>
  <periodOfReport>2025-03-03</periodOfReport>
  <issuer><issuerCik>9900017</issuerCik><issuerName>Oxbow Tile Inc</issuerName></issuer>
  {_owner(71, "Harrow Capital LP", "Treasurer")}
  {_owner(72, "Harrow GP LLC", "Secretary")}
  <nonDerivativeTable>
    {_transaction("03", "S", 1500, '<value>41.20</value><footnoteId id="F1"/>')}
    {_transaction("04", "P", 250, "<value>39.75</value>")}
    {_transaction("05", "G", 75, '<footnoteId id="F2"/>')}
  </nonDerivativeTable>
  <footnotes>
    <footnote id="F1">A weighted average of
       several trades.</footnote>
    <footnote id="F2">A gift to a trust.</footnote>
  </footnotes>
  <remarks>Corrects the price.</remarks>
</ownershipDocument>
"""

_COLLATERAL = "".join(
    f"<repurchaseCollateral><principalAmt>{n}100</principalAmt>"
    f"<collateralVal>{n}250</collateralVal></repurchaseCollateral>"
    for n in range(1, 6)
)

N_PORT = f"""<edgarSubmission xmlns="{SEC}/nport">
  <headerData><submissionType>NPORT-P</submissionType><filerInfo><filer><issuerCredentials>
    <cik>0009900021</cik><ccc>XXXXXXXX</ccc>
  </issuerCredentials></filer></filerInfo></headerData>
  <formData>
    <genInfo><regName>Larkspur Trust</regName><repPdDate>2025-06-30</repPdDate></genInfo>
    <fundInfo>
      <totAssets>9100.50</totAssets>
      <mon1Flow redemption="11" reinvestment="12" sales="13"/>
      <mon2Flow redemption="21" reinvestment="22" sales="23"/>
    </fundInfo>
    <invstOrSecs>
      <invstOrSec>
        <name>Elmsworth Water</name><identifiers><isin value="US0000000017"/></identifiers>
        <assetCat>DBT</assetCat>
        <debtSec><maturityDt>2031-01-15</maturityDt><annualizedRt>4.250</annualizedRt></debtSec>
      </invstOrSec>
      <invstOrSec><name>Oxbow Tile</name><assetCat>EC</assetCat><valUSD>640</valUSD></invstOrSec>
      <invstOrSec>
        <name>Harrow Bank repo</name><assetCat>RA</assetCat>
        <repurchaseAgrmt><repurchaseCollaterals>{_COLLATERAL}</repurchaseCollaterals></repurchaseAgrmt>
      </invstOrSec>
      <invstOrSec>
        <name>Rate swap</name>
        <derivativeInfo><swapDeriv derivCat="SWP">
          <counterparties>
            <counterpartyName>Alder Bank</counterpartyName><counterpartyLei>LEI-A</counterpartyLei>
          </counterparties>
          <counterparties>
            <counterpartyName>Birch Bank</counterpartyName><counterpartyLei>LEI-B</counterpartyLei>
          </counterparties>
          <fixedRecDesc fixedRt="3.10"/><fixedPmntDesc fixedRt="2.90"/>
        </swapDeriv></derivativeInfo>
      </invstOrSec>
    </invstOrSecs>
  </formData>
</edgarSubmission>"""
