"""Sales tax."""

RATES = {"DE": 0.19, "FR": 0.20}


def rate(country: str) -> float:
    """The share of a price that is added as tax."""
    return RATES.get(country, 0.0)
