"""Constraints and indexes, in short."""

from enum import StrEnum

from django.db import models


def one_of(column: str, words: type[StrEnum], *, table: str) -> models.CheckConstraint:
    condition = models.Q(**{f"{column}__in": [word.value for word in words]})
    return models.CheckConstraint(condition=condition, name=f"{table}_{column}_is_known")


def partial_index(name: str, fields: str, **where: object) -> models.Index:
    return models.Index(name=name, fields=fields.split(), condition=models.Q(**where))
