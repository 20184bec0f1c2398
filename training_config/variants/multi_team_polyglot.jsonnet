// Multi-Team with Polyglot embeddings, whatever else is given.
(import 'multi_team_e.jsonnet') + { model+: { encoder+: { embedders+: { word+: { kinds: ['polyglot'] } } } } }
