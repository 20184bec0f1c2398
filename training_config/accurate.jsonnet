// `default` with a multilingual transformer: frozen on a CPU, and fine-tuned in mixed precision on a GPU.
local variables = import 'lib/variables.libsonnet';

(import 'default.jsonnet') + {
  fine_tune:: variables.has_gpu,
  width:: 256,

  model+: {
    encoder+: {
      embedders+: { transformer: { type: 'transformer', model_name: variables.transformer, trainable: $.fine_tune } },
      pretrained_dropout: 0.3,
    },
  },
  export: false,
  trainer+: {
    optimizer+: { lr: 0.004 },
  } + if $.fine_tune then {
    optimizer+: { lr: 0.004, parameter_groups: [[['\\.pretrained\\.'], { lr: 3e-5, weight_decay: 0.01 }]] },
    checkpointer+: { min_seconds: 60 },
    use_amp: variables.has_gpu,
  } else {},
}
