// Sizes and a number of epochs that suit a laptop CPU, for Multi-Team or any of its variants.
{
  sizes:: { character: 48, word: 48, dataset: 16, hidden: 160, decoder_input: 48, key: 32 },

  model+: { encoder+: { word_encoder+: { character_dropout: 0.02 } } },
  data_loader+: { batch_words: 200, min_batches: 40, donor_ratio: 0.5 },
  stopping: { min_epochs: 20 },
  trainer+: {
    num_epochs: 20,
    optimizer+: { lr: 0.005, betas: [0.9, 0.98], weight_decay: 0.05 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 30 },
    checkpointer+: { min_seconds: 0 },
  },
}
