"""Links, hooks and set-up for each agent client."""
