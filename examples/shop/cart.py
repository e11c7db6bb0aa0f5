"""What a customer is about to buy."""

from . import tax


class Cart:
    def __init__(self, prices: list[float]) -> None:
        self.prices = prices

    def total(self, country: str) -> float:
        """The amount to pay, with tax."""
        return round(sum(self.prices) * (1 + tax.rate(country)), 2)


class GiftCart(Cart):
    def total(self, country: str) -> float:
        return super().total(country) + 3.0


def checkout(cart: Cart, country: str) -> str:
    return f"Please pay {cart.total(country):.2f}"
