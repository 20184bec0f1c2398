// Multi-Team +E +D: the paper's best setting.
local variables = import 'lib/variables.libsonnet';

(import 'multi_team.jsonnet') + { embeddings:: variables.required_embeddings, donor_data_paths: variables.required_donors }
