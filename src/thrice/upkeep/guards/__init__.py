"""A rule that is ignored can become a guard. What agents call is in `thrice.guard`."""
