"""Reading files in blocks, writing them whole, and knowing which ones are ours."""
