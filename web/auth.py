"""Who may change things: the table's PIN, and the key that its join code carries."""

import hmac
import json
import math
import re
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from calibration.files import write_atomically
from scorer.session import Refused
from scorer.storage.codec import RecordError

FILE_NAME = "access.json"
PIN_DIGITS = 6
WINDOW_S = 60
MAX_GUESSES_EACH = 5  # wrong ones in a window, from one address
MAX_GUESSES_IN_ALL = 20  # since addresses are cheap; half of all PINs then take 17 days


class TooManyGuesses(Refused):
    def __init__(self, wait_s: int) -> None:
        super().__init__(f"Too many wrong PINs; wait {wait_s} seconds, or scan the join code.")
        self.wait_s = wait_s


class Access:
    """The PIN is for typing, so guesses are limited. The key is too long to guess, and is never limited."""

    def __init__(
        self,
        folder: Path | None = None,
        *,
        trust_loopback: bool = True,
        now_s: Callable[[], float] = time.monotonic,
    ) -> None:
        """Reads the PIN from the data folder, or makes one there. With no folder it is not stored."""
        self.trust_loopback = trust_loopback
        self.pin = self.key = ""
        self._path = folder / FILE_NAME if folder else None
        self._now_s = now_s
        self._lock = threading.Lock()
        self._wrong: deque[tuple[float, str]] = deque()
        if not self._read():
            self.renew()

    def renew(self) -> None:
        """A new PIN and key: every screen must join again."""
        with self._lock:
            pin, key = self.pin, secrets.token_urlsafe(16)
            while pin == self.pin:
                pin = f"{secrets.randbelow(10**PIN_DIGITS):0{PIN_DIGITS}}"
            try:
                if self._path:
                    write_atomically(
                        self._path, json.dumps({"version": 1, "pin": pin, "key": key}).encode(), private=True
                    )
            except OSError as error:
                raise RecordError(f"The PIN cannot be saved in {self._path}: {error.strerror}.") from error
            self.pin, self.key = pin, key
            self._wrong.clear()

    def join_url(self, address: str) -> str:
        """`address` is the scoreboard's, such as http://192.168.1.20:8000."""
        return f"{address.rstrip('/')}/join?key={self.key}"

    def is_key(self, given: str) -> bool:
        return _same(given, self.key)

    def is_pin(self, given: str, client: str) -> bool:
        """Raises `TooManyGuesses`, even for the right PIN, so that a refusal tells nothing."""
        with self._lock:
            now_s = self._now_s()
            while self._wrong and self._wrong[0][0] <= now_s - WINDOW_S:
                self._wrong.popleft()
            own = [guess for guess in self._wrong if guess[1] == client]
            for guesses, limit in ((own, MAX_GUESSES_EACH), (self._wrong, MAX_GUESSES_IN_ALL)):
                if len(guesses) >= limit:
                    raise TooManyGuesses(math.ceil(guesses[0][0] + WINDOW_S - now_s))
            digits = "".join(str(int(character)) for character in given if character.isdecimal())
            if _same(digits, self.pin):
                return True
            self._wrong.append((now_s, client))
            return False

    def _read(self) -> bool:
        """A damaged file costs only a new PIN."""
        if self._path is None:
            return False
        try:
            stored = json.loads(self._path.read_bytes())
            if not (
                re.fullmatch(r"[0-9]{6}", stored["pin"])
                and re.fullmatch(r"[\w-]{16,}", stored["key"], re.ASCII)
            ):
                return False
        except (FileNotFoundError, ValueError, LookupError, TypeError, RecursionError):
            return False
        except OSError as error:
            raise RecordError(f"The PIN cannot be read from {self._path}: {error.strerror}.") from error
        self.pin, self.key = stored["pin"], stored["key"]
        return True


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
