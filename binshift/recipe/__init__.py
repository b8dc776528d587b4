"""What the recipe's scripts share."""
