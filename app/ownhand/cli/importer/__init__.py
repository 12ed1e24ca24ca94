"""`ownhand import` and its steps: find the collection, send each user, retrain, and sum up."""
