"""Lamb waves between PZT sensors: from recorded signals to a verdict and a position."""
