"""The pending drafts: listing, showing the evidence for, editing and deferring them."""
