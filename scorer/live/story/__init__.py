"""An end as the likeliest story of what was seen. Pure: no pictures, no clock and no storage.

Lengths are in house radii, times are on the frames' clock, and costs are in nats.
"""
