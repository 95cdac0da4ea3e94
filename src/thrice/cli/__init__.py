"""The terminal edge: parse, call one function, report."""
