"""Why a send failed, in our own words: the service's may quote the URL."""

import re
import smtplib
import ssl
from collections.abc import Iterable
from http import HTTPStatus

import requests

from inbox.core.send_errors import Retryability, SendFailed
from inbox.notices.apprise.watching import Watch
from inbox.notices.rules import ONLY_SOME

_NO_USE_RETRYING = frozenset({301, 302, 303, 307, 308, 400, 401, 403, 405, 410, 413, 422})
_BAD_TOKEN = "Slack does not accept the token"
# Slack's API refuses with a 200 and one of these words. None of these passes by itself.
_SLACK_ERRORS = {
    "not_in_channel": "The Slack app is not in that channel. Invite it there",
    "channel_not_found": "Slack has no such channel, or it is private and the app is not in it",
    "is_archived": "The Slack channel is archived",
    "missing_scope": "The Slack app lacks a permission, such as chat:write",
    "invalid_auth": _BAD_TOKEN,
    "token_revoked": _BAD_TOKEN,
    "token_expired": _BAD_TOKEN,
    "account_inactive": _BAD_TOKEN,
}
_SMTP_REFUSALS = (
    (smtplib.SMTPAuthenticationError, "the user name or password"),
    (smtplib.SMTPSenderRefused, "the sender, or wants a password"),
    (smtplib.SMTPDataError, "the message"),
)


def failure_of(watched: Watch, *, follows_redirects: bool) -> SendFailed:
    """Of several faults, one that may pass comes first: it is what another try is for."""
    found = [
        _of_error(seen) if isinstance(seen, BaseException) else _of_answer(seen, watched.url)
        for seen in reversed(watched.seen)
        if isinstance(seen, BaseException) or not (follows_redirects and seen.is_redirect)
    ]
    unknown = _fault("The service did not take it. Run apprise -vv -b test URL to see why.")
    faults = filter(None, found)
    fault = min(faults, key=lambda each: each.retryability is Retryability.PERMANENT, default=unknown)
    if watched.reached:
        return SendFailed(f"{ONLY_SOME} {fault.reason}", fault.retryability, code=fault.code)
    return fault


def _of_answer(response: requests.Response, url: str) -> SendFailed | None:
    if (status := response.status_code) >= 300:
        phrase = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
        return _fault(
            f"The service answered {status}{phrase}.", lasts=status in _NO_USE_RETRYING, code=status
        )
    word = _error_word(response)
    if word in _SLACK_ERRORS:
        return _fault(f"{_SLACK_ERRORS[word]} ({word}).", lasts=True)
    if re.fullmatch(r"[a-z_]{1,40}", word) and word not in url:
        return _fault(f"The service refused it ({word}).")
    return None


def _error_word(response: requests.Response) -> str:
    try:
        said = response.json()
    except (ValueError, OSError, RuntimeError):  # Not JSON, or the body broke off.
        return ""
    return str(said.get("error")) if isinstance(said, dict) and said.get("ok") is False else ""


def _of_error(error: BaseException) -> SendFailed | None:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return _mail_refused("a recipient", (code for code, _ in error.recipients.values()))
    if isinstance(error, smtplib.SMTPResponseException):
        what = next((words for kind, words in _SMTP_REFUSALS if isinstance(error, kind)), "the connection")
        return _mail_refused(what, [error.smtp_code])
    if isinstance(error, smtplib.SMTPNotSupportedError):
        return _fault("The mail server does not offer the encryption or sign-in that the URL asks for.")
    if isinstance(error, ssl.SSLError | requests.exceptions.SSLError):
        return _fault("No secure connection: the certificate is not trusted, or TLS failed.")
    if isinstance(error, OSError):
        return _fault("The service could not be reached, or broke off.")
    return None


def _mail_refused(what: str, codes: Iterable[int]) -> SendFailed:
    code = min(codes, default=0)  # In SMTP, 4xx may pass and 5xx will not.
    return _fault(f"The mail server refused {what} ({code}).", lasts=code >= 500, code=code)


def _fault(reason: str, *, lasts: bool = False, code: int | None = None) -> SendFailed:
    return SendFailed(reason, Retryability.PERMANENT if lasts else Retryability.TEMPORARY, code=code)
