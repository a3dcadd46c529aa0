"""The test's end of a fake library: see tests/support/fakes/relay.hpp."""
import contextlib
import json
import socketserver
import threading

from support.harness import free_port


class Relay:
    """A call ["name", ...] is answered by the method on_name(connection, ...), unless that returns None."""
    embedded = False

    def __init__(self, folder):
        self.lock = threading.RLock()
        self.awake = threading.Event()
        self.awake.set()
        self.calls = []
        self.opening = f"SERVERPORT {free_port()}\nRMCFG[base] ENV=LANAI_FAKE_SERVER={folder}/relay "
        self.listener = socketserver.ThreadingUnixStreamServer(str(folder / "relay"),
                                                               lambda line, *_: self.converse(line))
        self.listener.daemon_threads = True
        threading.Thread(target=self.listener.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.awake.set()
        self.listener.shutdown()
        self.listener.server_close()

    def converse(self, connection):
        with contextlib.suppress(OSError), connection.makefile("rb") as lines:
            for line in lines:
                name, *arguments = json.loads(line)
                self.awake.wait()
                with self.lock:
                    self.calls.append((name, *arguments))
                    answer = getattr(self, "on_" + name)(connection, *arguments)
                    if answer is not None:
                        self.tell(connection, answer)
        with self.lock:
            self.hung_up(connection)

    def hung_up(self, connection):
        pass

    @staticmethod
    def tell(connection, message):
        connection.sendall(json.dumps(message).encode() + b"\n")

    @contextlib.contextmanager
    def stopped(self):
        self.awake.clear()
        try:
            yield
        finally:
            self.awake.set()
