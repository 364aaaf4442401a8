"""fork_server.py SOCKET: runs `ecp` for each fork_client.py, in a fork that has its imports done.

Imports are nine tenths of a launch. Each line on stdin names a folder from which to import ecp_runtime anew, and is
answered with `ready` or `broken`. The server ends with its stdin.
"""

import gc
import importlib
import marshal
import os
import select
import signal
import socket
import sys
import threading
import traceback


def load(folder):
    for name in [name for name in sys.modules if name.split(".")[0] == "ecp_runtime"]:
        del sys.modules[name]
    sys.path.insert(0, folder)
    try:
        return importlib.import_module("ecp_runtime.cli").app
    except Exception:
        return None
    finally:
        sys.path.remove(folder)
        gc.freeze()


def follow_signals(client):
    """What is sent to the client's process group happens to this one."""
    while number := client.recv(1):
        os.killpg(0, number[0])
    os.killpg(0, signal.SIGKILL)


def take_over_from(client):
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    message, descriptors, _, _ = socket.recv_fds(client, 1 << 20, 3)
    for number, descriptor in enumerate(descriptors):
        os.dup2(descriptor, number)
        os.close(descriptor)
    folder, environment, words = marshal.loads(message)
    os.chdir(folder)
    os.environ.clear()
    os.environb.update(environment)
    sys.argv = ["ecp", *words]
    threading.Thread(target=follow_signals, args=[client], daemon=True).start()


def run(app):
    """Ends as the interpreter would, and returns the exit status."""
    status = 0
    try:
        app()
    except SystemExit as ending:
        status = ending.code or 0
    except BaseException:
        traceback.print_exc()
        status = 1
    threading._shutdown()
    sys.stdout.flush()
    return status


def main(path):
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    server.bind(path)
    server.listen(128)
    app = None
    while True:
        if sys.stdin in select.select([sys.stdin, server], [], [])[0]:
            folder = sys.stdin.readline().rstrip("\n")
            if not folder:
                return
            app = load(folder)
            print("ready" if app else "broken", flush=True)
            continue
        with server.accept()[0] as client:
            if os.fork() == 0:
                try:
                    take_over_from(client)
                    client.send(bytes([run(app)]))
                finally:
                    os._exit(0)


main(sys.argv[1])
