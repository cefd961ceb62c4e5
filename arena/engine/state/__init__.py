"""The records that hold a battle and its rules, and how Python reads them."""
