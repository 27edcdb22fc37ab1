"""Escalation, digests, the notify channels, and callbacks to agents."""
