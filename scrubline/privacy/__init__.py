"""k-anonymity, l-diversity, t-closeness, differential privacy and the budget ledger."""
