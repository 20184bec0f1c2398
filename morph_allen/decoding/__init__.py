"""The search for each word's bundles and lemmas, and the confidence in them."""
