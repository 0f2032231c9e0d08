"""Runs a command on a new terminal, whose sizes come as lines of JSON on descriptor 3."""
import fcntl, json, os, pty, select, struct, sys, termios

pid, terminal = pty.fork()
if pid == 0:
    os.execvp(sys.argv[1], sys.argv[1:])
sources = [3, 0, terminal]
while terminal in sources:
    for source in select.select(sources, [], [])[0]:
        try:
            data = os.read(source, 65536)
        except OSError:
            data = b""
        if not data:
            sources.remove(source)
        elif source == 3:
            size = json.loads(data.splitlines()[-1])
            fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", size["Height"], size["Width"], 0, 0))
        else:
            os.write(terminal if source == 0 else 1, data)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
