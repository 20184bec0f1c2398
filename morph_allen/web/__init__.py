"""The JSON API, the demo page and the HTML report."""
