"""What a model's archive holds, and how it is read."""
