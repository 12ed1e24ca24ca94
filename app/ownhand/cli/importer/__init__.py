"""The steps of `ownhand import`: find the collection, send each user, retrain, and sum up."""
