"""The panel as a notebook widget, and the IPython magics."""
