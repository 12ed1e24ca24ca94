"""Embeddings from a face or voice model, which are compared by their direction."""
