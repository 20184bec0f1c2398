"""The path from words to analyses. Nothing here imports torch or AllenNLP."""
