// Multi-Team with all of the given embeddings, concatenated.
(import 'multi_team_e.jsonnet') + { model+: { encoder+: { embedders+: { word+: { concatenate: true } } } } }
