"""The rota, phones and paging."""
