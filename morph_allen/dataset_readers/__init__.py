"""Reading treebanks as AllenNLP instances, and batching them for training."""
