"""The rules of the gate. Each turns a comparison into findings, and `../run.py` calls them."""
