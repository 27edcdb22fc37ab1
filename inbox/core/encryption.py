"""Encrypting what must not be readable from the database."""

import base64
from typing import TYPE_CHECKING

from django.utils.crypto import salted_hmac

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def decrypt(ciphertext: str) -> str | None:
    """None if it was made under another secret key, or has been blanked."""
    from cryptography.fernet import InvalidToken

    try:
        return _cipher().decrypt(ciphertext).decode()
    except InvalidToken:
        return None


def _cipher() -> "Fernet":
    """Its key comes from the inbox's secret key, which every process has and the database does not."""
    # Imported here, so that an inbox without secrets does not hold the library in memory.
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(salted_hmac("inbox.Secret", "", algorithm="sha256").digest()))
