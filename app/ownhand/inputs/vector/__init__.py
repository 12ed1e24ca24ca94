"""Any fixed-length features: a face or voice embedding, gait, touch."""

from ownhand.inputs.vector.kind import VectorInput

__all__ = ["VectorInput"]
