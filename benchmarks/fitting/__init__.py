"""Fits the numbers that ship with the package."""
