"""What we add to AllenNLP's own commands and functions. pyproject.toml names the hooks."""
