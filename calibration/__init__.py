"""Where the board is: rings, lines, the camera, profiles and printable targets."""
