"""Has the person's own model judge findings and write drafts, and checks what it writes."""
