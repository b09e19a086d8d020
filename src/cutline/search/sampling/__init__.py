"""The engine of the masked samplers: one sweep loop, and the parts that a method chooses from."""
