"""The graph of links, R_eff and quality."""
