"""One folder for each feature, with its logic, diagnostics, editor features and commands."""
