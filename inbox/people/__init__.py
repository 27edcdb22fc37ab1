"""People: their roles, accounts and ways of signing in."""
