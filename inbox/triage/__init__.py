"""The table and a blocker's page. They show something of every other feature, so they stand above them."""
