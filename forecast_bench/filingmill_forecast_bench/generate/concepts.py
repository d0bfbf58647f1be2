"""What analysts call the standard concepts that most issuers report."""

_NET = ("net income", "net loss", "net earnings")
_EACH = ("earnings per share", "income per share", "loss per share", "EPS")
_SHARES = ("weighted average shares", "share count")
_SHARE_PAY = ("stock-based compensation", "share-based compensation")
_DIVIDEND = ("dividend",)

# By concepts: the words of a question, then other words that a filing's text may use.
_NAMES: dict[str, tuple[str, ...]] = {
    "Revenues RevenueFromContractWithCustomerExcludingAssessedTax "
    "RevenueFromContractWithCustomerIncludingAssessedTax": ("revenue", "sales"),
    "RevenuesNetOfInterestExpense": ("revenue net of interest expense", "net revenue"),
    "InterestIncomeExpenseNet": ("net interest income",),
    "InterestAndDividendIncomeOperating": ("interest and dividend income", "interest income"),
    "NoninterestIncome": ("noninterest income",),
    "NoninterestExpense": ("noninterest expense",),
    "PremiumsEarnedNet": ("net premiums earned",),
    "CostOfRevenue CostOfGoodsAndServicesSold": ("cost of revenue", "cost of sales", "COGS"),
    "ResearchAndDevelopmentExpense": ("research and development expense", "R&D"),
    "SellingGeneralAndAdministrativeExpense": (
        "selling, general and administrative expense",
        "SG&A",
    ),
    "GeneralAndAdministrativeExpense": ("general and administrative expense", "G&A"),
    "SellingAndMarketingExpense": ("sales and marketing expense",),
    "OperatingExpenses": ("total operating expenses", "opex"),
    "CostsAndExpenses": ("total costs and expenses", "operating expenses"),
    "DepreciationDepletionAndAmortization DepreciationAndAmortization": (
        "depreciation and amortization",
    ),
    "AllocatedShareBasedCompensationExpense ShareBasedCompensation": _SHARE_PAY,
    "InterestExpense InterestExpenseNonoperating": ("interest expense",),
    "IncomeTaxExpenseBenefit": ("income tax expense", "provision for income taxes"),
    "NonoperatingIncomeExpense": ("net non-operating income or expense", "other income"),
    "GrossProfit": ("gross profit", "gross margin"),
    "OperatingIncomeLoss": (
        "operating income or loss",
        *("operating profit", "income from operations", "loss from operations"),
    ),
    "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest": (
        "income or loss before income taxes",
        "pre-tax income",
    ),
    "NetIncomeLoss": ("net income or loss", *_NET),
    "ProfitLoss": ("net income or loss, including any noncontrolling interests", *_NET),
    "EarningsPerShareBasic": ("basic earnings or loss per share", *_EACH),
    "EarningsPerShareDiluted": ("diluted earnings or loss per share", *_EACH),
    "CommonStockDividendsPerShareDeclared": ("dividends declared per common share", *_DIVIDEND),
    "CommonStockDividendsPerShareCashPaid": ("dividends paid per common share", *_DIVIDEND),
    "EffectiveIncomeTaxRateContinuingOperations": ("the effective income tax rate", "tax rate"),
    "WeightedAverageNumberOfSharesOutstandingBasic": ("basic weighted average shares", *_SHARES),
    "WeightedAverageNumberOfDilutedSharesOutstanding": (
        "diluted weighted average shares",
        *("diluted shares", *_SHARES),
    ),
    "ShareBasedCompensationArrangementByShareBasedPaymentAwardOptionsOutstandingNumber": (
        "the number of stock options outstanding",
        "options outstanding",
    ),
    "ShareBasedCompensationArrangementByShareBasedPaymentAward"
    "EquityInstrumentsOtherThanOptionsNonvestedNumber": ("the number of unvested share awards",),
    "StockRepurchasedDuringPeriodShares StockRepurchasedAndRetiredDuringPeriodShares "
    "TreasuryStockSharesAcquired": ("the number of shares repurchased", "repurchased shares"),
    "CashAndCashEquivalentsAtCarryingValue": ("cash and cash equivalents",),
    "AccountsReceivableNetCurrent": ("net accounts receivable",),
    "InventoryNet": ("inventory",),
    "ContractWithCustomerLiabilityCurrent": ("current deferred revenue",),
    "RevenueRemainingPerformanceObligation": ("remaining performance obligations", "backlog"),
    "AssetsCurrent": ("total current assets",),
    "Assets": ("total assets",),
    "LiabilitiesCurrent": ("total current liabilities",),
    "Liabilities": ("total liabilities",),
    "StockholdersEquity": ("stockholders' equity", "shareholders' equity"),
    "NetCashProvidedByUsedInOperatingActivities": (
        "net cash from operating activities",
        "operating cash flow",
    ),
}
EVERYDAY_NAMES = {
    f"us-gaap:{concept}": names
    for concepts, names in _NAMES.items()
    for concept in concepts.split()
}
