"""An agent's costliest decisions, as the champion judges them."""
