// Multi-Team with ELMo embeddings, whatever else is given.
(import 'multi_team_e.jsonnet') + { model+: { encoder+: { embedders+: { word+: { kinds: ['elmo'] } } } } }
