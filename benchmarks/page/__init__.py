"""What the Python client costs in a page."""
