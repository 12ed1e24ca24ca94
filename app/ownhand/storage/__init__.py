"""Tables, database engines and encryption."""
