"""Sends HTTP requests to the daemon's Unix socket, as a site's own program would."""
import http.client
import json
import socket

from support.harness import PATIENCE


def request(home, method, target, body=None):
    """Returns the status and the text. Raises OSError or HTTPException if the daemon is not there, or dies."""
    connection = http.client.HTTPConnection("localhost")
    with socket.socket(socket.AF_UNIX) as connection.sock:
        connection.sock.settimeout(PATIENCE)
        connection.sock.connect(str(home.path / "lanai.sock"))
        connection.request(method, target, body and json.dumps(body))
        response = connection.getresponse()
        return response.status, response.read().decode()


def get(home, target):
    status, text = request(home, "GET", target)
    if status != 200:
        raise AssertionError(f"{target}: {text}")
    return json.loads(text)
