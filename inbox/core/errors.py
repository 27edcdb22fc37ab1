"""Why a request was refused. Each door turns these into its own words."""

from collections.abc import Sequence


class Refused(Exception):
    """`detail` is a sentence for whoever asked; `field` names the input at fault."""

    status = 400
    retry_after: int | None = None

    def __init__(
        self, detail: str, *, field: str = "", code: str = "", advice: Sequence[str] = (), status: int = 0
    ) -> None:
        super().__init__(detail)
        self.status = status or self.status
        self.detail = detail
        self.field = field
        self.code = code
        self.advice = list(advice)

    @property
    def headers(self) -> dict[str, str]:
        """What HTTP says beside the status."""
        if self.retry_after is not None:
            return {"Retry-After": str(self.retry_after)}
        return {"WWW-Authenticate": "Bearer"} if self.status == NotSignedIn.status else {}


class Unreadable(Refused):
    status = 400


class NotSignedIn(Refused):
    status = 401


class Forbidden(Refused):
    status = 403


class NotFound(Refused):
    status = 404


class Conflict(Refused):
    status = 409


class TooLarge(Refused):
    status = 413


class Invalid(Refused):
    status = 422


class TooMany(Refused):
    status = 429

    def __init__(self, detail: str, *, code: str, retry_after: int, field: str = "") -> None:
        super().__init__(detail, code=code, field=field)
        self.retry_after = retry_after


class Unavailable(Refused):
    status = 503
    retry_after = 2


def no_token() -> NotSignedIn:
    return NotSignedIn("Send a valid token, as `Authorization: Bearer TOKEN`.", field="Authorization")
