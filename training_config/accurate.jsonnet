// `default` with a slower lemma decoder and a multilingual transformer, which is frozen on a CPU and fine-tuned in
// mixed precision on a GPU. On a CPU, the splitter reads the transformer too.
local variables = import 'lib/variables.libsonnet';

(import 'default.jsonnet') + {
  fine_tune:: variables.has_gpu,
  // A splitter must be exported, which XLM-R is known to allow. It runs on the CPU, and would hold a GPU back.
  transformer_splits:: !variables.has_gpu && std.startsWith(variables.transformer, 'FacebookAI/xlm-roberta'),
  width:: 128,
  lemma_optimizer:: {},

  local transformer = {
    type: 'transformer',
    model_name: variables.transformer,
    with_last_subword: true,
    runtime: if variables.has_gpu then 'torch' else 'onnx_int8',
  },
  // The layer that reads the transformer has hundreds of inputs of unit size, and needs smaller steps.
  local smaller_steps = [['_resize\\.transformer'], { lr_scale: 0.04 }],

  stages+: if $.transformer_splits then {
    splitter+: {
      distinct_pieces: 40000,
      model+: { encoder+: { embedders+: { transformer: transformer { runtime: 'onnx_int8' } }, pretrained_dropout: 0.3 } },
      trainer+: { optimizer+: { parameter_groups+: [smaller_steps] } },
    },
  } else {},
  model+: {
    encoder+: { embedders+: { transformer: transformer { trainable: $.fine_tune } }, pretrained_dropout: 0.3 },
    caseless_share: if $.fine_tune then 1 else 0.2,
    lemma_decoder: {
      type: 'edits',
      embedding_dim: 48,
      encoder_dim: 96,
      hidden_dim: 96,
      dropout: 0.2,
      character_dropout: 0.05,
    },
    search+: { bundle_beam: 3, bundle_margin: 2.5, lemma_beam: 4, lemma_margin: 3.5 },
  },
  // On a CPU the transformer reads only a few hundred words a second.
  max_donor_words: if !$.fine_tune then 30000,
  length+: { steps: 700 },
  export: !$.fine_tune && !variables.has_gpu,
  trainer+: {
    optimizer+: {
      lr: 0.012,
      parameter_groups+: [smaller_steps]
                         + if $.fine_tune then [[['\\.pretrained\\.'], { lr: 3e-5, weight_decay: 0.01 }]] else [],
    },
    checkpointer+: { min_seconds: if $.fine_tune then 60 else 0 },
    use_amp: $.fine_tune && variables.has_gpu,
  },
}
