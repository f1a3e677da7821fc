"""The Flask app: routes, the event stream and the pages."""

from web.app import create_app
from web.auth import Access
from web.guard import is_joined, joined_only
from web.site import CameraView, Plugin, current_session, read_body

__all__ = [
    "Access",
    "CameraView",
    "Plugin",
    "create_app",
    "current_session",
    "is_joined",
    "joined_only",
    "read_body",
]
