"""From clustered pieces to turns that are right to the frame."""
