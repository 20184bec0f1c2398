"""Bundles, lemmas and the operations on them."""
