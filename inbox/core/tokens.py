"""Bearer tokens. Only their hashes are stored."""

import hashlib
import secrets

AGENT_PREFIX = "bia_"
PERSON_PREFIX = "bip_"


def new_token(prefix: str = "") -> str:
    return prefix + secrets.token_urlsafe(32)


def bearer(authorization: str) -> str:
    """The token in an `Authorization` header, or nothing."""
    scheme, _, token = authorization.strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def sha256_hex(text: str) -> str:
    """A fast hash is enough: a token is 256 random bits, not a password."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
