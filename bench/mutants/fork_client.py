"""fork_client.py SOCKET WORDS…: stands in for `ecp WORDS…`, which fork_server.py runs. It imports only C modules."""

import _signal
import _socket
import marshal
import posix
import sys

status = 1


def pass_on(number, _):
    global status
    status = 128 + number
    server.send(bytes([number]))


server = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
server.connect(sys.argv[1])
descriptors = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
message = marshal.dumps((posix.getcwd(), posix.environ, sys.argv[2:]))
server.sendmsg([message], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
_signal.signal(_signal.SIGINT, pass_on)
_signal.signal(_signal.SIGTERM, pass_on)
while told := server.recv(1):
    status = told[0]
posix._exit(status)
