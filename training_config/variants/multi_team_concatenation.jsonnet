// Multi-Team without dataset embeddings: the treebanks are simply joined.
(import 'multi_team_d.jsonnet') + { model+: { encoder+: { dataset_embedder: null } } }
