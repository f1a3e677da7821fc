"""The device: frame sources, the live loop, button and lamp, and the installer."""
