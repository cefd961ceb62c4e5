"""One module for each part of the protocol. All are found and imported at start; see `arena.server.hooks`."""
