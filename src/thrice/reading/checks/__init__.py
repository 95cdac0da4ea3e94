"""The checks that a model's draft must pass. `run.py` lists them."""
