"""Approvals for agent frameworks. Each module needs its framework, which this package does not install."""

from blocker_client.adapters.approvals import Answer, NotApproved, StillOpen, UnsafePause

__all__ = ["Answer", "NotApproved", "StillOpen", "UnsafePause"]
