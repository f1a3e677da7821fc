"""The Flask app: routes, the event stream and the pages."""

from web.access import Access
from web.app import create_app
from web.guard import is_joined, joined_only
from web.site import CameraView, Plugin, current_table, read_body

__all__ = [
    "Access",
    "CameraView",
    "Plugin",
    "create_app",
    "current_table",
    "is_joined",
    "joined_only",
    "read_body",
]
