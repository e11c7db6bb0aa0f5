from .cart import Cart, checkout


def test_checkout_adds_tax():
    assert checkout(Cart([10.0]), "DE") == "Please pay 11.90"
