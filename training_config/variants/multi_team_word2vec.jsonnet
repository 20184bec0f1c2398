// Multi-Team with word2vec embeddings, whatever else is given.
(import 'multi_team_e.jsonnet') + { model+: { encoder+: { embedders+: { word+: { kinds: ['word2vec'] } } } } }
