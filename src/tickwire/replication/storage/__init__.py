"""Where actors live, on either side: columns, their history, and access to single fields."""
