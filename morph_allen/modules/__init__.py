"""The registered parts that a config wires into a model."""
