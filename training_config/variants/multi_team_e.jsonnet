// Multi-Team +E -D. Of the embeddings given, it takes the first of ELMo, Polyglot and fastText.
local variables = import 'lib/variables.libsonnet';

(import 'multi_team.jsonnet') + { embeddings:: variables.required_embeddings, donor_data_paths: [] }
