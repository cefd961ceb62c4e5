"""Teams against teams: trying one against a field, and searching for a better one."""
