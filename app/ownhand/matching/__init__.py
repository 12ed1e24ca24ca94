"""Training, calibrating, storing and scoring one user's template."""
