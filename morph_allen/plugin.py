"""Importing this module registers every part. AllenNLP finds it through an entry point."""
# ruff: noqa: F401

import allennlp_models.generation

import morph_allen.dataset_readers.conllu_reader
import morph_allen.dataset_readers.epoch_loader
import morph_allen.framework.subcommands
import morph_allen.models.morph_model
import morph_allen.modules.encoders.bilstm
import morph_allen.modules.encoders.context_encoder
import morph_allen.modules.lemma_decoders.character_sequence
import morph_allen.modules.lemma_decoders.edit_decoders
import morph_allen.modules.lemma_decoders.hard_attention
import morph_allen.modules.lemma_decoders.pretrained
import morph_allen.modules.lemma_decoders.window_edits
import morph_allen.modules.tag_decoders.biaffine
import morph_allen.modules.tag_decoders.bundle
import morph_allen.modules.tag_decoders.feature_sequence
import morph_allen.modules.token_embedders.characters
import morph_allen.modules.token_embedders.external
import morph_allen.modules.token_embedders.indexed
import morph_allen.modules.token_embedders.lookups
import morph_allen.modules.token_embedders.transformer
import morph_allen.predictors.morph_predictor
import morph_allen.training.optimizers
import morph_allen.training.splitter_training
import morph_allen.training.treebank_training
