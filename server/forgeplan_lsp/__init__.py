"""Editor, command-line and MCP tooling for Forgeplan workspaces.

`__version__` is the only public Python name. Every module below this one is internal.
"""

__version__ = "0.1.0"
