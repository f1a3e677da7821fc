"""Reading pictures from files, and drawing on them."""
