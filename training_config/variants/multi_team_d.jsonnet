// Multi-Team -E +D: donor treebanks, with dataset embeddings.
local variables = import 'lib/variables.libsonnet';

(import 'multi_team.jsonnet') + { embeddings:: [], donor_data_paths: variables.required_donors }
