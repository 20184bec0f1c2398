"""The one Model, and how it is stored."""
