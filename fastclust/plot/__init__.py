"""Pictures. They need the ``plot`` extra; matplotlib is imported when one is drawn."""
