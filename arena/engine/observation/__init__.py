"""A position as a learner sees it: inputs, action ids and behaviours."""
