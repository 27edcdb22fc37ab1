"""Twilio: sending a text, and checking the signature of its requests."""

import ipaddress
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, TypeVar
from urllib.parse import urlsplit

from inbox.config import Config, current
from inbox.core.inputs import label
from inbox.core.send_errors import Retryability, SendFailed
from inbox.core.time_limit import NotAttempted, within
from inbox.oncall.sms.rules.twilio_errors import BAD_CALLBACK, ErrorCategory, error_category_of, explain

Result = TypeVar("Result")

SOCKET_SECONDS = 8.0
TIME_LIMIT_SECONDS = 12.0
# Left alone, Twilio would keep a page in its queue for ten hours.
VALIDITY_SECONDS = 300
_PRIVATE_ENDINGS = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")


def send_text(*, to: str, body: str, status_url: str) -> str:
    """Returns Twilio's id for the text. The status address is left out if Twilio could not call it."""
    config = current()
    sender = "messaging_service_sid" if config.twilio_from.startswith("MG") else "from_"
    fields = {"to": to, "body": body, "validity_period": VALIDITY_SECONDS, sender: config.twilio_from}

    def create(client: Any) -> str:
        from twilio.base.exceptions import TwilioRestException

        if is_public(status_url):
            try:
                return str(client.messages.create(**fields, status_callback=status_url).sid)
            except TwilioRestException as refusal:
                if refusal.code != BAD_CALLBACK:
                    raise
        return str(client.messages.create(**fields).sid)

    return _call(create, config, peer=to)


def check_credentials() -> None:
    """Fetches the account, and sends nothing. Raises `SendFailed` if it could not send pages."""
    config = current()
    if not config.sms_is_on:
        raise SendFailed("Set TWILIO_ACCOUNT_SID, TWILIO_AUTH_TOKEN and TWILIO_FROM.", Retryability.PERMANENT)
    account = _call(lambda client: client.api.accounts(config.twilio_account_sid).fetch(), config, peer="")
    if account.status not in (None, "active"):
        raise SendFailed(f"The Twilio account is {label(str(account.status))}.", Retryability.PERMANENT)
    if account.type == "Trial":
        raise SendFailed(
            "This is a Twilio trial account, which cannot send a text of its own wording. Upgrade it.",
            Retryability.PERMANENT,
        )


@cache
def load_library() -> None:
    """Importing it takes longer than sending a text, and the first page should not wait for that."""
    for module in ("twilio.rest", "twilio.rest.api"):
        import_module(module)


def is_signed(url: str, fields: Any, signature: str) -> bool:
    from twilio.request_validator import RequestValidator

    token = current().twilio_auth_token
    return bool(token) and bool(RequestValidator(token).validate(url, fields, signature))


def reply_document(words: str) -> str:
    """With no words, Twilio sends nothing back."""
    from twilio.twiml.messaging_response import MessagingResponse

    document = MessagingResponse()
    if words:
        document.message(words)
    return str(document)


def is_public(url: str) -> bool:
    """Twilio refuses the whole text if its status address is one that it could not call."""
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        return "." in host and "_" not in host and not host.endswith(_PRIVATE_ENDINGS)


def _call(request: Callable[[Any], Result], config: Config, *, peer: str) -> Result:
    from requests import RequestException
    from twilio.base.exceptions import TwilioRestException
    from twilio.http.http_client import TwilioHttpClient
    from twilio.rest import Client

    http = TwilioHttpClient(timeout=SOCKET_SECONDS)
    client = Client(config.twilio_account_sid, config.twilio_auth_token, http_client=http)
    if config.twilio_api_url:
        client.api.base_url = config.twilio_api_url
        client.edge = client.region = None  # TWILIO_EDGE and TWILIO_REGION would rewrite the host.
    try:
        return within(TIME_LIMIT_SECONDS, lambda: request(client), peer=f"twilio {peer}")
    except TwilioRestException as refusal:
        raise _refused(refusal.status, refusal.code, str(refusal.msg)) from None
    except NotAttempted:
        raise SendFailed(
            "Not tried, since earlier calls to Twilio still hang.", Retryability.TEMPORARY
        ) from None
    except (RequestException, TimeoutError) as error:
        if _never_connected(error):
            raise SendFailed("Twilio could not be reached.", Retryability.TEMPORARY) from None
        raise SendFailed("Twilio did not finish answering.", Retryability.UNKNOWN) from None
    except ValueError:
        raise SendFailed("Twilio's answer could not be read.", Retryability.UNKNOWN) from None
    finally:
        http.session.close()


def _refused(status: int, code: object, said: str) -> SendFailed:
    # For an answer that is not JSON, the library gives the HTTP status as the code.
    known = code if isinstance(code, int) and status < code < 2**31 else None
    if status >= 500 or status in (408, 429):
        known = known if error_category_of(known) is ErrorCategory.PASSING else None
        reason = explain(known, otherwise=f"Twilio answered HTTP {status}")
        return SendFailed(reason, Retryability.TEMPORARY, code=known)
    if known is None:
        reason = f"Twilio answered HTTP {status}. Check the TWILIO_ settings and INBOX_TWILIO_API_URL."
        return SendFailed(reason, Retryability.PERMANENT, code=status)
    retryability = (
        Retryability.TEMPORARY
        if error_category_of(known) is ErrorCategory.PASSING
        else Retryability.PERMANENT
    )
    return SendFailed(explain(known, otherwise=label(said)), retryability, code=known)


def _never_connected(error: Exception) -> bool:
    """requests wraps a failure to connect in MaxRetryError; failures after connecting are not wrapped."""
    from urllib3.exceptions import MaxRetryError

    return bool(error.args) and isinstance(error.args[0], MaxRetryError)
