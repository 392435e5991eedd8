"""The handlers of `LeagueService`."""
