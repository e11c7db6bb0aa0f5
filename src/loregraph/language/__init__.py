"""Text in, values out: terms, passages, tokens, dates, secrets and embeddings."""
