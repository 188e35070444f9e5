"""The Lamb workspace."""
