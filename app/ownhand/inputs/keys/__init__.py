"""What every kind of typing shares: key events, signs that no person made them, and recognising a copy."""
