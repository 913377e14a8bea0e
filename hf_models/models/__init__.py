"""A folder for each model, and what they share. `kinds` is the table of them."""
