"""JPEGs over http, however a camera wraps them: as any kind of multipart, bare, or one to a request."""

import re
import ssl
import time
from http.client import HTTPException, HTTPResponse
from urllib import request
from urllib.parse import unquote, urlsplit

import cv2
import numpy as np

from calibration.arrays import Image

CHUNK_BYTES, MAX_FRAME_BYTES = 65_536, 20_000_000
REQUEST_INTERVAL_S = 0.05
START, SCAN = b"\xff\xd8\xff", 0xDA
_START_OR_END = re.compile(rb"\xff[\xd8\xd9]")


class Mjpeg:
    """As OpenCV's `VideoCapture`. Boundaries and lengths are so often wrong that only the JPEGs are read."""

    def __init__(self, address: str, timeout_s: float) -> None:
        parts, passwords = urlsplit(address), request.HTTPPasswordMgrWithDefaultRealm()
        self._address = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        if parts.username is not None:
            passwords.add_password(
                None, self._address, unquote(parts.username), unquote(parts.password or "")
            )
        tls = ssl.create_default_context()
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE  # cameras sign their own certificates
        self._opener = request.build_opener(
            request.ProxyHandler({}),
            request.HTTPSHandler(context=tls),
            request.HTTPDigestAuthHandler(passwords),
            request.HTTPBasicAuthHandler(passwords),
        )
        self._timeout_s, self._buffer, self._jpeg = timeout_s, bytearray(), b""
        self._response: HTTPResponse | None = None

    def grab(self) -> bool:
        try:
            if self._response and self._read_jpeg(self._response):
                return True
            self.release()
            time.sleep(REQUEST_INTERVAL_S)
            self._response = response = self._opener.open(self._address, timeout=self._timeout_s)
            return self._read_jpeg(response)
        except (OSError, HTTPException, ValueError):
            return False

    def retrieve(self) -> tuple[bool, Image]:
        bgr = cv2.imdecode(np.frombuffer(self._jpeg, np.uint8), cv2.IMREAD_COLOR)
        return bgr is not None, np.asarray([] if bgr is None else bgr, np.uint8)

    def release(self) -> None:
        self._buffer.clear()
        if self._response:
            self._response.close()

    def _read_jpeg(self, response: HTTPResponse) -> bool:
        read_bytes = 0
        while not (jpeg := _taken_jpeg(self._buffer)):
            chunk = response.read1(CHUNK_BYTES)
            self._buffer += chunk
            if not chunk or (read_bytes := read_bytes + len(chunk)) > MAX_FRAME_BYTES:
                return False
        self._jpeg = jpeg
        return True


def _taken_jpeg(buffer: bytearray) -> bytes | None:
    """The first whole one, which leaves the buffer with all before it."""
    while (start := buffer.find(START)) >= 0:
        del buffer[:start]
        at = 2
        # The segments before the scan are skipped by their lengths, since one may hold a thumbnail.
        while at + 4 <= len(buffer) and buffer[at] == 0xFF and buffer[at + 1] != SCAN:
            at += 1 if buffer[at + 1] == 0xFF else 2 + int.from_bytes(buffer[at + 2 : at + 4])
        if (found := _START_OR_END.search(buffer, at)) is None:
            return None
        if found[0] != START[:2]:
            jpeg = bytes(buffer[: found.end()])
            del buffer[: len(jpeg)]
            return jpeg
        del buffer[: found.start()]
    del buffer[: -len(START)]
    return None
