"""Agents: their tokens and settings, their heartbeats, and finding those that are silent or stalled."""
