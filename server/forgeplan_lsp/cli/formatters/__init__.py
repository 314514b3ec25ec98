"""One formatter for each type of result. `table.py` lists them."""
