"""Where on the plate a change comes from."""
