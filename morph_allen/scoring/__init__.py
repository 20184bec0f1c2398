"""Comparing analyses with gold annotation."""
