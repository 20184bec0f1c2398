"""What `allennlp train` does for a treebank."""
