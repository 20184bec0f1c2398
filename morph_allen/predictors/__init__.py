"""AllenNLP's Predictor."""
