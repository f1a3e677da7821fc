"""The targets on the labelled pictures, as the sets' own checker judges them."""

import shlex
import subprocess
import sys

import pytest


@pytest.mark.parametrize("flags", [[], ["--bare"]], ids=["ruler", "bare"])
def test_every_target_holds_on_the_labelled_pictures(shared, flags):
    folders = sorted((shared / "pictures").iterdir())
    command = shlex.join([sys.executable, "-m", "shotrock"])
    checker = [sys.executable, "-B", shared / "tools" / "check", "pictures", *folders, "--command", command]
    done = subprocess.run([*checker, "-v", *flags], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "every target holds" in done.stdout
