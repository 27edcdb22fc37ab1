"""Slack and Telegram: two doors onto the queue."""
