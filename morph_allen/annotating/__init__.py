"""Annotating files: blocks, worker processes and where the output goes."""
