"""The export formats that only IATI has. The app's `formats.py` declares them to the API."""
