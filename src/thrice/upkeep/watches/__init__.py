"""Did it help? Each approved rule is counted, by its watch, over later sessions."""
