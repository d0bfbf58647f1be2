"""Raw filings to a set: facts, histories, targets and the rules against leaks."""
