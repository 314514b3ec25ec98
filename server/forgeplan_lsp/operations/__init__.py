"""The one implementation of each operation, behind the editor, the command line and MCP."""
