"""Fetching treebanks, choosing donors and running sweeps."""
