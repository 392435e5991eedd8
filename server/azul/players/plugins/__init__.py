"""Python bots: the hook, the registry, options and specifications."""
