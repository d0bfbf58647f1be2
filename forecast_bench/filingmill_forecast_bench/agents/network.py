"""A program: open a port in this empty network, hand it to the host, and become the sandbox.

Its arguments are the descriptor of a socket to the host, the port, and the command to become.
"""

import os
import socket
import sys

if __name__ == "__main__":
    descriptor, port, *command = sys.argv[1:]
    with (
        socket.socket(fileno=int(descriptor)) as host,
        socket.create_server(("127.0.0.1", int(port))) as listener,
    ):
        socket.send_fds(host, [b"."], [listener.fileno()])
    os.execve(command[0], command, {})
