"""The rules, written once and compiled, and the objects through which Python plays them."""
