"""Search by meaning. Nothing here is loaded, and nothing is downloaded, until the settings turn it on."""
