"""The search for communities on a prepared network: contest, merge, settle and accept."""
