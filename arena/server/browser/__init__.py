"""What the browser game asks the engine, so that no rule is written in JavaScript. Its files are in ../web."""
