"""Reading the files that pretrained embeddings come in."""
