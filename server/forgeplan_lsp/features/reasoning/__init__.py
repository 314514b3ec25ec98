"""ADI: the command `reason`, and the code action that adds hypotheses. No model is called."""
