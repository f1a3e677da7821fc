"""The Flask app: routes, the event stream and the pages."""

from web.app import create_app
from web.auth import Access
from web.site import CameraView, Plugin

__all__ = ["Access", "CameraView", "Plugin", "create_app"]
