"""Filing, repeats, answers, checks, order, the brief and decisions."""
