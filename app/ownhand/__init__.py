"""Self-hosted biometric enrolment and verification, with one small neural network per user."""
