"""The base of the fake OpenPBS and LoadLeveler servers. A fake C library relays each of the adapter's calls to this
class, as a line of JSON on a Unix socket: see tests/support/fakes/relay.hpp."""
import contextlib
import json
import socketserver
import threading

from support.harness import free_port


class Relay:
    """A call ["name", ...] goes to the method on_name(connection, ...), whose result is sent back unless it is None."""
    embedded = False

    def __init__(self, folder):
        self.lock = threading.RLock()
        self.responsive = threading.Event()
        self.responsive.set()
        self.calls = []
        self.config_prefix = f"SERVERPORT {free_port()}\nRMCFG[base] ENV=LANAI_FAKE_SERVER={folder}/relay "
        self.listener = socketserver.ThreadingUnixStreamServer(str(folder / "relay"),
                                                               lambda line, *_: self.serve_connection(line))
        self.listener.daemon_threads = True
        threading.Thread(target=self.listener.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.responsive.set()
        self.listener.shutdown()
        self.listener.server_close()

    def serve_connection(self, connection):
        with contextlib.suppress(OSError), connection.makefile("rb") as lines:
            for line in lines:
                name, *arguments = json.loads(line)
                self.responsive.wait()
                with self.lock:
                    self.calls.append((name, *arguments))
                    answer = getattr(self, "on_" + name)(connection, *arguments)
                    if answer is not None:
                        self.send_message(connection, answer)
        with self.lock:
            self.hung_up(connection)

    def hung_up(self, connection):
        pass

    @staticmethod
    def send_message(connection, message):
        connection.sendall(json.dumps(message).encode() + b"\n")

    @contextlib.contextmanager
    def stopped(self):
        self.responsive.clear()
        try:
            yield
        finally:
            self.responsive.set()
