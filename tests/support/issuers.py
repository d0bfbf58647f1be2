"""Invented issuers and their inline XBRL reports. Run with a folder, it writes the examples."""

import random
import re
import sys
from dataclasses import dataclass, field
from datetime import date, timedelta
from html import escape
from pathlib import Path

NAMESPACES = (
    'xmlns="http://www.w3.org/1999/xhtml" xmlns:ix="http://www.xbrl.org/2013/inlineXBRL"\n'
    'xmlns:xbrli="http://www.xbrl.org/2003/instance" xmlns:xbrldi="http://xbrl.org/2006/xbrldi"'
)
UNITS = """\
<xbrli:unit id="usd"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit>
<xbrli:unit id="shares"><xbrli:measure>xbrli:shares</xbrli:measure></xbrli:unit>
<xbrli:unit id="pure"><xbrli:measure>xbrli:pure</xbrli:measure></xbrli:unit>
<xbrli:unit id="count"><xbrli:measure>own:{}</xbrli:measure></xbrli:unit>
<xbrli:unit id="each"><xbrli:divide><xbrli:unitNumerator><xbrli:measure>iso4217:USD\
</xbrli:measure></xbrli:unitNumerator><xbrli:unitDenominator><xbrli:measure>xbrli:shares\
</xbrli:measure></xbrli:unitDenominator></xbrli:divide></xbrli:unit>"""
REVENUE = "us-gaap:RevenueFromContractWithCustomerExcludingAssessedTax"
MONTHS = {1: "Three Months", 2: "Six Months", 3: "Nine Months", 4: "Year"}


@dataclass
class Issuer:
    """Quarter `n` ends on `ends[n + 1]`, and every fourth one ends a fiscal year.

    From the report of the quarter that each names: `split` counts two shares for one, `renamed`
    tags revenue anew, and `restated` moves a tenth of earlier costs to selling expenses.
    """

    name: str
    cik: int
    ends: list
    products: tuple
    goods: str
    seasons: tuple
    growth: float
    category: str = "Accelerated filer"
    split: int = 99
    renamed: int = 99
    restated: int = 99
    quarters: list = field(default_factory=list)

    def __post_init__(self):
        rng = random.Random(self.cik)
        for n in range(len(self.ends) - 1):
            size = 48_000 * self.growth**n * self.seasons[n % 4]
            first, second = (round(size * share * rng.uniform(0.95, 1.05)) for share in (0.7, 0.3))
            cost = round((first + second) * rng.uniform(0.56, 0.61))
            selling = round(13_000 * self.growth**n * rng.uniform(0.96, 1.04))
            tax = round((first + second - cost - selling) * rng.uniform(0.19, 0.27))
            self.quarters.append(
                {"first": first, "second": second, "cost": cost, "selling": selling, "tax": tax}
                | {"goods": round(first * rng.uniform(2.9, 3.1)), "shares": 9_400 + 37 * n}
                | {"cash": round(size * rng.uniform(0.4, 0.6))}
            )

    def figures(self, last, length, report):
        """The `length` quarters up to `last`, as the report of quarter `report` gives them."""
        span = self.quarters[last - length + 1 : last + 1]
        total = {name: sum(quarter[name] for quarter in span) for name in span[0]}
        if report >= self.restated:
            moved = total["cost"] // 10
            total |= {"cost": total["cost"] - moved, "selling": total["selling"] + moved}
        total["shares"] = round(total["shares"] / length) * (2 if report >= self.split else 1)
        total["revenue"] = total["first"] + total["second"]
        total["operating"] = total["revenue"] - total["cost"] - total["selling"]
        total["net"] = total["operating"] - total["tax"]
        total["eps"] = round(total["net"] / total["shares"], 2)
        return total | {"rate": round(100 * total["tax"] / total["operating"], 1)}

    def report(self, n, extra=""):
        return _Report(self, n).html(extra)

    def write(self, folder, quarters=None):
        folder.mkdir(parents=True, exist_ok=True)
        for n in quarters or range(4, len(self.quarters)):
            name = f"{self.ends[n + 1]}_{'10-K' if n % 4 == 3 else '10-Q'}.htm"
            (folder / name).write_bytes(self.report(n).encode("utf-8"))
        return folder

    def submission(self, form, filed, document, period=None, serial=1):
        accession = f"{self.cik:010}-{filed:%y}-{filed.toordinal() % 1000:03}{serial:03}"
        return (
            f"<SEC-DOCUMENT>{accession}.txt : {filed:%Y%m%d}\n<SEC-HEADER>\n"
            f"ACCESSION NUMBER:\t\t{accession}\nCONFORMED SUBMISSION TYPE:\t{form}\n"
            f"PUBLIC DOCUMENT COUNT:\t\t1\nCONFORMED PERIOD OF REPORT:\t{period or filed:%Y%m%d}\n"
            f"FILED AS OF DATE:\t\t{filed:%Y%m%d}\n\nFILER:\n\n\tCOMPANY DATA:\t\n"
            f"\t\tCOMPANY CONFORMED NAME:\t\t\t{self.name}\n"
            f"\t\tCENTRAL INDEX KEY:\t\t\t{self.cik:010}\n</SEC-HEADER>\n"
            f"<DOCUMENT>\n<TYPE>{form}\n<SEQUENCE>1\n<FILENAME>main.htm\n<TEXT>\n{document}\n"
            "</TEXT>\n</DOCUMENT>\n</SEC-DOCUMENT>\n"
        )

    def news(self, filed, sentence, serial=1):
        page = f"<html><body><p>Item 2.02. Results of Operations</p><p>{sentence}</p></body></html>"
        return self.submission("8-K", filed, page, serial=serial)


class _Report:
    def __init__(self, issuer, n):
        self.issuer, self.n, self.contexts = issuer, n, {}
        lengths = {0: [1], 3: [4]}.get(n % 4, [1, n % 4 + 1])
        self.columns = [(last, length) for length in lengths for last in (n, n - 4)]

    def context(self, last, length=0, member=""):
        id = f"c{last}-{length}{member}"
        end = self.issuer.ends[last + 1]
        start = self.issuer.ends[last + 1 - length] + timedelta(1)
        span = f"<xbrli:startDate>{start}</xbrli:startDate><xbrli:endDate>{end}</xbrli:endDate>"
        segment = member and (
            '<xbrli:segment><xbrldi:explicitMember dimension="srt:ProductOrServiceAxis">'
            f"own:{member}Member</xbrldi:explicitMember></xbrli:segment>"
        )
        self.contexts[id] = (
            f'<xbrli:context id="{id}"><xbrli:entity><xbrli:identifier '
            f'scheme="http://www.sec.gov/CIK">{self.issuer.cik:010}</xbrli:identifier>{segment}'
            "</xbrli:entity><xbrli:period>"
            f"{span if length else f'<xbrli:instant>{end}</xbrli:instant>'}"
            "</xbrli:period></xbrli:context>"
        )
        return id

    def cover(self, name, text):
        context = self.context(self.n, self.n % 4 + 1)
        return f'<ix:nonNumeric name="dei:{name}" contextRef="{context}">{text}</ix:nonNumeric>'

    def row(self, label, figure, concept, unit="usd", member=""):
        cells = []
        for last, length in self.columns:
            value = self.issuer.figures(last, length, self.n)[figure]
            cells.append(fact(concept, self.context(last, length, member), unit, value))
        return _row(label, cells)

    def table(self, *rows):
        days = [self.issuer.ends[last + 1] for last, _ in self.columns]
        spans = [f'<th colspan="2">{MONTHS[n]} Ended</th>' for _, n in self.columns[::2]]
        dates = "".join(f"<th>{_spelled(day)}</th>" for day in days)
        head = f"<tr><th></th>{''.join(spans)}</tr>\n<tr><th></th>{dates}</tr>"
        return "\n".join(["<table>", head, *rows, "</table>"])

    def operations(self):
        revenue = "us-gaap:Revenues" if self.n >= self.issuer.renamed else REVENUE
        first, second = self.issuer.products
        return self.table(
            self.row(first, "first", revenue, member=first),
            self.row(second, "second", revenue, member=second),
            self.row("Total revenue", "revenue", revenue),
            self.row("Cost of revenue", "cost", "us-gaap:CostOfRevenue"),
            self.row("Selling expenses", "selling", "us-gaap:SellingExpense"),
            self.row("Operating income (loss)", "operating", "us-gaap:OperatingIncomeLoss"),
            self.row("Income taxes", "tax", "us-gaap:IncomeTaxExpenseBenefit"),
            self.row("Net income (loss)", "net", "us-gaap:NetIncomeLoss"),
            self.row("Earnings per share", "eps", "us-gaap:EarningsPerShareBasic", "each"),
            self.row(
                "Average shares outstanding",
                "shares",
                "us-gaap:WeightedAverageNumberOfSharesOutstandingBasic",
                "shares",
            ),
        )

    def balances(self):
        quarters = (self.n, self.n - self.n % 4 - 1)
        dates = "".join(f"<th>{_spelled(self.issuer.ends[n + 1])}</th>" for n in quarters)
        cash = [
            fact("us-gaap:Cash", self.context(n), "usd", self.issuer.quarters[n]["cash"])
            for n in quarters
        ]
        par = "us-gaap:CommonStockParOrStatedValuePerShare"
        pars = [fact(par, self.context(n), "each", 0.01) for n in quarters]
        rows = [f"<tr><th></th>{dates}</tr>", _row("Cash", cash), _row("Par value per share", pars)]
        return "\n".join(["<table>", *rows, "</table>"])

    def html(self, extra):
        issuer, annual = self.issuer, self.n % 4 == 3
        goods = issuer.goods
        rate = "us-gaap:EffectiveIncomeTaxRateContinuingOperations"
        other = self.table(
            self.row(f"{goods} shipped", "goods", f"own:{goods}Shipped", "count"),
            self.row("Effective tax rate", "rate", rate, "pure"),
        )
        body = f"""\
<h1>Form {self.cover("DocumentType", "10-K" if annual else "10-Q")}</h1>
<p>For the period ended {self.cover("DocumentPeriodEndDate", _spelled(issuer.ends[self.n + 1]))}</p>
<p><b>{self.cover("EntityRegistrantName", escape(issuer.name))}</b></p>
<p>{self.cover("EntityFilerCategory", issuer.category)}. This company is invented.</p>
<h2>Statements of Operations</h2>
<p>(in thousands, except per share amounts)</p>
{self.operations()}
<h2>Balances</h2>
<p>(in thousands, except per share amounts)</p>
{self.balances()}
<h2>Other Measures</h2>
{other}
{extra}"""
        hidden = self.cover("EntityCentralIndexKey", f"{issuer.cik:010}")
        hidden += self.cover("AmendmentFlag", "false")
        resources = "\n".join([*self.contexts.values(), UNITS.format(goods.lower())])
        return (
            f"<html {NAMESPACES}>\n<head><title>{escape(issuer.name)}</title></head>\n<body>\n"
            f'<div style="display:none"><ix:header><ix:hidden>{hidden}</ix:hidden>\n'
            f"<ix:resources>\n{resources}\n</ix:resources></ix:header></div>\n"
            f"{body}</body>\n</html>\n"
        )


def fact(concept, context, unit, value):
    scale = {"usd": 3, "shares": 3, "pure": -2}.get(unit, 0)
    text = f"{abs(value):.2f}" if unit == "each" else f"{abs(value):,}"
    sign = ' sign="-"' if value < 0 else ""
    tag = (
        f'<ix:nonFraction name="{concept}" contextRef="{context}" unitRef="{unit}" '
        f'scale="{scale}"{sign} format="ixt:num-dot-decimal">{text}</ix:nonFraction>'
    )
    return (f"({tag})" if sign else tag) + ("%" if unit == "pure" else "")


def untagged(page):
    """The page as it looks, with a printed cover in place of its inline XBRL."""
    cik = int(re.search(r'CentralIndexKey"[^>]*>(\d+)', page)[1])
    cover = f"<p>(Exact name of registrant)</p><p>00-{cik} (I.R.S. Employer No.)</p>"
    page = re.sub(r"(?s)<ix:header>.*</ix:header>|</?ix:[^>]*>|xmlns\S*\"", "", page)
    return page.replace("</b></p>", f"</b></p>{cover}", 1).replace(
        "the period", "the fiscal period"
    )


def _row(label, cells):
    numbers = "".join(f'<td align="right">{cell}</td>' for cell in cells)
    return f"<tr><td>{label}</td>{numbers}</tr>"


def _spelled(day):
    return f"{day:%B} {day.day}, {day.year}"


def kettles(quarters=11, **changes):
    """A maker whose years are calendar years, from 2023 on."""
    ends = [date(2023 + n // 4, n % 4 * 3 + 1, 1) - timedelta(1) for n in range(quarters + 1)]
    settings = {"name": "Brindlemoor Kettle Works, Inc.", "cik": 9900101, "growth": 1.03} | changes
    return Issuer(
        ends=ends,
        products=("Kettles", "Repairs"),
        goods="Kettles",
        seasons=(0.9, 0.85, 1.0, 1.25),
        **settings,
    )


def seeds(quarters=11, **changes):
    """A grower whose years end on a Saturday. The first has 53 weeks, and summers make a loss."""
    ends = [date(2023, 1, 28) + timedelta(weeks=13 * n + (n >= 4)) for n in range(quarters + 1)]
    settings = {"name": "Quillfeather Seed & Bulb Co.", "cik": 9900202, "growth": 1.015} | changes
    return Issuer(
        ends=ends,
        products=("Seeds", "Bulbs"),
        goods="Cartons",
        seasons=(1.6, 1.0, 0.5, 0.9),
        category="Non-accelerated filer",
        **settings,
    )


def write_examples(folder):
    maker = kettles(renamed=8)
    maker.write(folder / "brindlemoor")
    seeds(split=8).write(folder / "quillfeather")
    revenue = maker.figures(10, 1, 10)["revenue"] / 1000
    releases = {
        date(2025, 7, 24): "We expect third-quarter revenue to grow by about a sixth on last year.",
        date(2025, 10, 23): f"Third-quarter revenue was ${revenue:.1f} million.",
    }
    for filed, sentence in releases.items():
        path = folder / "brindlemoor" / f"{filed}_8-K.txt"
        path.write_bytes(maker.news(filed, sentence).encode("utf-8"))


if __name__ == "__main__":
    write_examples(Path(sys.argv[1]))
