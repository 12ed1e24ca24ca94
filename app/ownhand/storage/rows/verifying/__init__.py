"""Rows that verifying reads and writes: claims, attempts and watched sessions."""
