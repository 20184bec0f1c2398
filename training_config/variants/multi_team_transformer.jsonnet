// Multi-Team with a frozen transformer as its external embedding.
local variables = import 'lib/variables.libsonnet';

(import 'multi_team.jsonnet') + {
  model+: { encoder+: { embedders+: { word: { type: 'transformer', model_name: variables.transformer } } } },
}
