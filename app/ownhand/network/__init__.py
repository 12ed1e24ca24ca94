"""The perceptron and the multilayer perceptron, in NumPy."""
