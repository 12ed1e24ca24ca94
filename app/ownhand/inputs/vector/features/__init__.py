"""Raw features in any units, which are compared by their deviations."""
