"""The values of secret inputs: kept encrypted, handed to the filer alone, and soon wiped."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from inbox.blockers.actions import lifecycle
from inbox.blockers.actions.locking import lock_blocker
from inbox.core.encryption import decrypt, encrypt
from inbox.core.errors import NotFound
from inbox.core.events import record_event
from inbox.core.transactions import atomic_write, save_fields
from inbox.core.vocabulary import Route
from inbox.models import Blocker, Event, Filer, Secret

KEPT_FOR = timedelta(days=1)


def keep_secrets(row: Blocker, values: Mapping[str, str]) -> None:
    expires_at = timezone.now() + KEPT_FOR
    Secret.objects.bulk_create(
        Secret(blocker=row, name=name, ciphertext=encrypt(value), expires_at=expires_at)
        for name, value in values.items()
    )


def are_the_kept_secrets(row: Blocker, values: Mapping[str, str]) -> bool:
    """Of those that have not been wiped yet."""
    return all(decrypt(secret.ciphertext) == values.get(secret.name) for secret in row.secrets.all())


def read_secret(*, blocker_id: int, name: str, filer: Filer, via: Route) -> str:
    value = _hand_over(blocker_id, name, filer, via)
    if value is None:  # Raised out here, so that a reopening is not rolled back.
        raise NotFound(
            f"#{blocker_id} holds no secret of that name. A secret is wiped when its row closes or reopens, "
            "and after a day.",
            field="name",
            code="no_secret",
        )
    return value


def wipe_old_secrets(now: datetime) -> None:
    """Also those that a backup left out."""
    gone = Secret.objects.filter(Q(expires_at__lte=now) | Q(ciphertext=""))
    for blocker_id in set(gone.values_list("blocker_id", flat=True)):
        _lock_and_wipe(blocker_id, now)


@atomic_write
def _hand_over(blocker_id: int, name: str, filer: Filer, via: Route) -> str | None:
    row, now = lock_blocker(blocker_id, of=filer), timezone.now()
    secret = next((each for each in _wipe_if_gone(row, now) if each.name == name), None)
    if secret is None:
        return None
    lifecycle.mark_collected(row, via=via)
    if secret.read_at is None:
        save_fields(secret, read_at=now)
        record_event(row, Event.SECRET_READ, by=filer, via=via, detail=name)
    return decrypt(secret.ciphertext)


@atomic_write
def _lock_and_wipe(blocker_id: int, now: datetime) -> None:
    _wipe_if_gone(lock_blocker(blocker_id), now)


def _wipe_if_gone(row: Blocker, now: datetime) -> list[Secret]:
    """Returns those that are left. One answer's secrets were given together, and go together."""
    secrets = list(row.secrets.all())
    is_lost = any(decrypt(secret.ciphertext) is None for secret in secrets)
    if not is_lost and all(secret.expires_at > now for secret in secrets):
        return secrets
    row.secrets.all().delete()
    is_unread = any(secret.read_at is None for secret in secrets)
    # An answer that has been claimed is spent, so it is not asked for again on account of a restore.
    if is_unread or (is_lost and not row.close_claim):
        why = "was lost in a restore or a change of key" if is_lost else "expired before the agent read it"
        lifecycle.ask_again(row, Event.SECRET_LOST, f"its secret {why}", by=None, via=Route.ENGINE)
    return []
