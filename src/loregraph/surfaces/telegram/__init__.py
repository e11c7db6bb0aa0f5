"""A Telegram bot in front of the dispatcher."""
