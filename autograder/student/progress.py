"""`progress`, for a notebook. It is apart from student.py, so that calling it loads neither NumPy nor pandas."""

import codecs
import os
import subprocess
import sys


def progress(folder: str = ".") -> None:
    """Show how far you are through the course, as `mlr check` does. It reads your notebooks as they were last saved."""
    command = [sys.executable, "-P", "-X", "utf8", "-m", "autograder", "check", "--counter", folder]
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    try:
        with process:
            assert process.stdout
            # Not line by line, as the counter rewrites one line that it never ends.
            while chunk := os.read(process.stdout.fileno(), 65_536):
                print(decoder.decode(chunk), end="", flush=True)
    finally:
        process.kill()  # it is still running only if the cell was interrupted
