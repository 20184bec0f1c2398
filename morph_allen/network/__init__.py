"""What the search asks of a neural network, the arrays that it takes, and its ONNX form."""
