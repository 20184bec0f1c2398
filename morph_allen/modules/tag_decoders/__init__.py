"""From encoded words to bundles."""
