"""The data files: their schema, their compiler into the engine's tables, and descriptions made from them."""
