"""Everything that the server keeps. Each function takes a connection inside a transaction, as `db`."""
