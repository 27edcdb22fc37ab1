from datetime import datetime
from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone


class Role(models.TextChoices):
    ADMIN = "admin"
    RESPONDER = "responder"
    VIEWER = "viewer"


class People(BaseUserManager["Person"]):
    def get_by_natural_key(self, username: str | None) -> "Person":
        """Phones capitalise the first letter of a name, so case does not count."""
        wanted = self.model.normalize_username((username or "").strip()).casefold()
        # Compared here, since SQLite folds the case of ASCII only. A team is small.
        for person in self.all():
            if person.username.casefold() == wanted:
                return person
        raise self.model.DoesNotExist


class Person(AbstractBaseUser):
    USERNAME_FIELD = "username"

    username = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=16, choices=Role.choices, default=Role.RESPONDER)
    is_active = models.BooleanField(default=True)
    time_zone = models.CharField(max_length=64, default="", blank=True)  # empty: the inbox's own
    away_until = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar[People] = People()

    @property
    def name(self) -> str:
        return self.username

    @property
    def is_admin(self) -> bool:
        return self.is_active and self.role == Role.ADMIN

    @property
    def can_answer(self) -> bool:
        return self.is_active and self.role != Role.VIEWER

    def is_here(self, now: datetime) -> bool:
        """Otherwise their rows show as anybody's."""
        return self.can_answer and not (self.away_until and self.away_until > now)


class PersonalToken(models.Model):
    person = models.ForeignKey(Person, models.CASCADE, related_name="tokens")
    label = models.TextField(default="", blank=True)
    token_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)


class SignInLink(models.Model):
    """Deleted when it is used."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="sign_in_links")
    token_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
