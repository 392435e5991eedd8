"""The work that no call asks for: keeping time, taking matches over, unloading and expiring."""
