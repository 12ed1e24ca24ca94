"""The kinds of input: what turns a submitted value into a network's input."""
