// What every recipe shares. The trainer takes a GPU where there is one.
local variables = import 'variables.libsonnet';

{
  type: 'treebank',
  dataset_reader: { type: 'conllu' },
  train_data_path: variables.train,
  validation_data_path: variables.dev,
  donor_data_paths: variables.donors,
  stages: {},
  vocabulary: {},
  model: { type: 'morph' },
  data_loader: { type: 'epochs' },
  validation_data_loader: { type: 'evaluation' },
  trainer: {
    type: 'resumable',
    checkpointer: { type: 'whole' },
    optimizer: { type: 'fused_adamw' },
    grad_norm: 5.0,
    validation_metric: '+mean_score',
    enable_default_callbacks: false,
  },
}
