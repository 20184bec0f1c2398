// Multi-Team -E -D: the treebank alone.
(import 'multi_team.jsonnet') + { embeddings:: [], donor_data_paths: [] }
