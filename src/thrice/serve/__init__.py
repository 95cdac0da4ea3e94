"""The HTTP and MCP edges."""
