"""Django's backend for PostgreSQL, made safe behind a pooler and against a server that goes silent."""
