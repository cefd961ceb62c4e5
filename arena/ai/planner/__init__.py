"""`planner`: a turn as a mixed-integer programme, after the bots of Fields of Fuel."""
