"""`azul mcp`: the tools with which an agent plays."""
