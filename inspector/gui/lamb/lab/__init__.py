"""Training a lab's own Lamb classifier in the window."""

from inspector.gui.lamb.lab.page import LabPage

__all__ = ["LabPage"]
