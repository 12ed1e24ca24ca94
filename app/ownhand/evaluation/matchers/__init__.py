"""The service's matcher, and the simple ones that it is measured against."""
