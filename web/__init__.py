"""The Flask app: routes, the event stream and the pages."""
