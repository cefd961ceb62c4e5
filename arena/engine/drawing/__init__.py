"""A position as text, SVG and pixels."""
