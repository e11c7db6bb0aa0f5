"""What a turn's wording gives away, found by rules in English. Each rule would rather miss than invent."""
