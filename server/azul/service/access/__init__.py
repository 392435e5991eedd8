"""Who may call, and how much: keys, tokens and quotas."""
