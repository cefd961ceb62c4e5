"""What battles are made from: rules and rulesets, teams, maps and positions."""
