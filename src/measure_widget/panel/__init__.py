"""The one panel: card views, figures, and the protocol that every host speaks."""
