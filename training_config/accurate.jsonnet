// `default` with a multilingual transformer: frozen on a CPU, and fine-tuned in mixed precision on a GPU.
local variables = import 'lib/variables.libsonnet';

(import 'default.jsonnet') + {
  fine_tune:: variables.has_gpu,
  width:: 192,

  model+: {
    encoder+: {
      embedders+: { transformer: { type: 'transformer', model_name: variables.transformer, trainable: $.fine_tune } },
      pretrained_dropout: 0.3,
    },
  },
  // On a CPU the transformer reads only a few hundred words a second.
  max_donor_words: if !$.fine_tune then 20000,
  length+: { steps: 700 },
  export: false,
  trainer+: {
    optimizer+: {
      // The layer that reads the transformer has hundreds of inputs of unit size, and needs smaller steps.
      parameter_groups: [[['_resize\\.transformer'], { lr: 0.002 }]]
                        + if $.fine_tune then [[['\\.pretrained\\.'], { lr: 3e-5, weight_decay: 0.01 }]] else [],
      lr: 0.012,
    },
    checkpointer+: { min_seconds: if $.fine_tune then 60 else 0 },
    use_amp: $.fine_tune && variables.has_gpu,
  },
}
