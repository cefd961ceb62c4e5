"""`tactician`: an evaluation that can be read, after "Game Spotlight - Blood Bowl (Part II)"."""
