"""Definition, references, symbols and completion."""
