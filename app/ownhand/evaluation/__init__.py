"""Reading people's data files, and measuring how well the service would do on them."""
