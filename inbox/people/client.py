"""Talking to the OpenID Connect provider. Authlib is imported at the first use, to spare memory."""

import logging
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.http import HttpRequest

from inbox.config import current
from inbox.core.errors import Forbidden, Refused, Unavailable, Unreadable
from inbox.core.time_limit import within

Result = TypeVar("Result")

READ_SECONDS = 5
TOTAL_SECONDS = 10
_MAX_CLAIM = 255
_BAD_GATEWAY = 502
_UNREACHABLE = "The sign-on provider does not answer. Try again in a moment."

# Agents' requests share the server's threads, so a slow provider may hold only two of them.
_calls = threading.BoundedSemaphore(2)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str
    email: str
    is_verified: bool


class Stale(Unreadable):
    """A callback that this browser is not waiting for."""


def begin(request: HttpRequest, *, callback: str, ask_again: bool, errand: dict[str, Any]) -> str:
    """The provider's address to send the browser to. `finish` gives `errand` back."""
    app, prompt = _app(), {"prompt": "login"} if ask_again else {}

    def authorize() -> Any:
        _discover(app)
        return app.create_authorization_url(callback, **prompt)

    attempt = _call(authorize)
    app.save_authorize_data(request, redirect_uri=callback, errand=errand, **attempt)
    return str(attempt["url"])


def finish(request: HttpRequest) -> tuple[Identity, dict[str, Any]]:
    """Who the provider says this is, and the errand. Each attempt can be finished once."""
    app, state = _app(), request.GET.get("state", "")
    attempt = app.framework.get_state_data(request.session, state)
    app.framework.clear_state_data(request.session, state)
    if error := request.GET.get("error"):  # Before the state, which some providers leave out of an error.
        if error == "access_denied":
            raise Forbidden("The sign-in was cancelled, or the provider does not let you use this inbox.")
        _note(f"{error}: {request.GET.get('error_description', '')}")
        raise _failed(error)
    if not attempt:
        raise Stale("This sign-in has been used, has expired, or began in another browser. Start again.")
    return _call(lambda: _identify(app, request.GET.get("code", ""), attempt)), attempt["errand"]


def check_provider() -> None:
    """Raises Refused unless it describes itself and publishes its keys. Only a sign-in tries the secret."""
    app = _app()
    _call(lambda: (_discover(app), app.fetch_jwk_set()))


def _app() -> Any:
    """Made anew each time, so a provider that is down is noticed here, and its keys are never out of date."""
    from authlib.integrations.django_client import OAuth

    config = current()
    registry: Any = OAuth
    return registry().register(
        "provider",
        client_id=config.oidc_client_id,
        client_secret=config.oidc_client_secret,
        server_metadata_url=f"{config.oidc_issuer}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email",
            "code_challenge_method": "S256",
            "default_timeout": READ_SECONDS,
        },
    )


def _discover(app: Any) -> Any:
    """Authlib refuses a description whose issuer is not the one that it was fetched from."""
    metadata = app.load_server_metadata()
    methods = metadata.get("token_endpoint_auth_methods_supported") or ()
    if "client_secret_post" in methods and "client_secret_basic" not in methods:
        app.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
    return metadata


def _identify(app: Any, code: str, attempt: dict[str, Any]) -> Identity:
    metadata = _discover(app)
    token = app.fetch_access_token(attempt["redirect_uri"], code=code, code_verifier=attempt["code_verifier"])
    audience = {"aud": {"essential": True, "values": [app.client_id]}}
    claims = token["userinfo"] = app.parse_id_token(token, attempt["nonce"], claims_options=audience)
    if not claims or not (subject := _text(claims.get("sub"))):
        raise ValueError("There is no ID token with a subject.")
    if "email_verified" not in claims and metadata.get("userinfo_endpoint"):
        # Some providers keep the address out of the ID token. Someone who is linked needs none.
        try:
            claims = app.userinfo(token=token)
        except Exception as error:
            _note(f"userinfo: {type(error).__name__}: {error}")
    verified = claims.get("email_verified")
    return Identity(
        current().oidc_issuer, subject, _text(claims.get("email")), verified is True or verified == "true"
    )


def _text(claim: object) -> str:
    return claim if isinstance(claim, str) and claim.isprintable() and len(claim) <= _MAX_CLAIM else ""


def _call(talk: Callable[[], Result]) -> Result:
    import requests
    from authlib.integrations.base_client.errors import MismatchingIssuerError

    if not _calls.acquire(blocking=False):
        raise Unavailable("Several people are waiting for the sign-on provider. Try again in a moment.")
    try:
        return within(TOTAL_SECONDS, talk, peer="sign-on")
    except Exception as error:  # Whatever a provider sends, the person gets a page that says so.
        _note(f"{type(error).__name__}: {error}")
        if isinstance(error, requests.exceptions.SSLError):
            raise _failed("untrusted_certificate") from None
        if isinstance(error, TimeoutError | requests.Timeout | requests.ConnectionError):
            raise Unavailable(_UNREACHABLE) from None
        if isinstance(error, requests.HTTPError) and error.response is not None:
            status = error.response.status_code
            raise (Unavailable(_UNREACHABLE) if status >= 500 else _failed(f"http_{status}")) from None
        if isinstance(error, MismatchingIssuerError):
            raise Refused(
                "The provider names another issuer than INBOX_OIDC_ISSUER.", status=_BAD_GATEWAY
            ) from None
        raise _failed(str(getattr(error, "error", ""))) from None
    finally:
        _calls.release()


def _failed(code: str) -> Refused:
    """Only a short code is shown. The provider's own words go to the log."""
    code = _without_secret(code)
    named = f" ({code})" if re.fullmatch(r"[a-z0-9_]{1,40}", code) else ""
    return Refused(
        f"The provider's answer cannot be used{named}. The inbox's log has the cause.", status=_BAD_GATEWAY
    )


def _note(cause: str) -> None:
    _log.warning("Single sign-on failed: %r", _without_secret(cause)[:400])


def _without_secret(text: str) -> str:
    return text.replace(current().oidc_client_secret, "[masked]")
