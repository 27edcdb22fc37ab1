"""Paging and answering by text, through Twilio."""
