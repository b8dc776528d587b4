"""Tables, figures and pages from the recipe's results."""
