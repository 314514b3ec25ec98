"""What an operation is: its parameters, its output and the edit flow. No particular command."""
