"""Words in their sentence, and characters in their word."""
