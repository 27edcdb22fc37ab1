"""What every feature uses: transactions, events, the outbox, errors, untrusted text and masking."""
