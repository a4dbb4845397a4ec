"""A pseudo-terminal to run the program in, and the screen that a user would see there."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time

import pyte

# The shell asks for marks around pasted text whenever it starts to read an input.
READING = b"\x1b[?2004h"
PATIENCE_SECONDS = 60


class Terminal:
    """Nothing here sleeps: each step waits for the output that it expects."""

    def __init__(self, command, folder, columns, rows, env):
        self.keyboard, self.device = pty.openpty()
        self.screen = pyte.Screen(columns, rows)
        self.stream = pyte.ByteStream(self.screen)
        self.output = b""
        self.resize(columns, rows)
        self.first_modes = self.modes()
        self.process = subprocess.Popen(
            command,
            stdin=self.device,
            stdout=self.device,
            stderr=self.device,
            cwd=folder,
            env=env,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.set_blocking(self.keyboard, False)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)
        os.close(self.device)

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.keyboard, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def modes(self):
        return termios.tcgetattr(self.keyboard)

    @property
    def lines(self):
        cells = (self.screen.buffer[row] for row in range(self.screen.lines))
        lines = ("".join(row[x].data for x in range(max(row, default=-1) + 1)).rstrip() for row in cells)
        return "\n".join(lines).rstrip("\n").split("\n")

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def cursor(self):
        return self.screen.cursor.y, self.screen.cursor.x

    def receive(self, timeout):
        if not select.select([self.keyboard], [], [], timeout)[0]:
            return False
        piece = os.read(self.keyboard, 1 << 16)
        self.output += piece
        self.stream.feed(piece)
        return True

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"the screen stays at:\n{self.text}"
            self.receive(0.02)

    def wait_for(self, text):
        self.wait(lambda: text in self.text)

    def wait_for_end(self, *lines):
        self.wait(lambda: self.lines[-len(lines) :] == list(lines))

    def wait_for_prompt(self, since=0):
        self.wait(lambda: b"rabbet>" in self.output[since:].partition(READING)[2])
        self.wait_for_end("rabbet>")

    def wait_for_exit(self):
        self.wait(lambda: self.process.poll() is not None)
        while self.receive(0):
            pass
        return self.process.returncode

    def type(self, keys):
        unsent = keys.encode() if isinstance(keys, str) else keys
        while unsent:
            if select.select([self.keyboard], [self.keyboard], [], PATIENCE_SECONDS)[1]:
                unsent = unsent[os.write(self.keyboard, unsent) :]
            self.receive(0)

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~")

    def press(self, keys):
        """Types keys that end an input, and waits for the next prompt."""
        since = len(self.output)
        self.type(keys)
        self.wait_for_prompt(since)

    def run(self, text):
        """Enters `text` on a cleared screen, and gives the lines that it prints."""
        self.press(f"\x0c{text}\r")
        return [line for line in self.lines if not line.startswith(("rabbet>", "   ...>"))]
