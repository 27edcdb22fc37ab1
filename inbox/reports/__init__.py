"""History, exports and Insights."""
