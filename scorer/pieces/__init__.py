"""From a picture to a position: finding and measuring the pieces."""
