"""From forms and bundles to lemmas."""
