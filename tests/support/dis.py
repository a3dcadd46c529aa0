"""Encodes and decodes DIS, TORQUE's wire format, for the fake server. Text is Latin-1, so that a character is a
byte."""
import functools


@functools.lru_cache(maxsize=4096)
def integer(number):
    digits = str(abs(number))
    text = ("-" if number < 0 else "+") + digits
    while len(digits) > 1:
        digits = str(len(digits))
        text = digits + text
    return text


def string(text):
    return integer(len(text)) + text


@functools.lru_cache(maxsize=4096)
def attribute(key, value):
    name, _, resource = key.partition(".")
    size = len(name) + len(value) + 2 + (len(resource) + 1 if resource else 0)
    return integer(size) + string(name) + ("+1" + string(resource) if resource else "+0") + string(value) + "+0"


def done():
    return "+2+2+0+0+1"


def refusal(code, text):
    return "+2+2" + integer(code) + "+0+7" + string(text)


def status(kind, objects):
    """`objects` are pairs of a name and a dict such as {"Resource_List.nodes": "1"}."""
    return "+2+2+0+0+6" + integer(len(objects)) + "".join(
        integer(kind) + string(name) + integer(len(values)) + "".join(attribute(*item) for item in values.items())
        for name, values in objects)


class Reader:
    def __init__(self, stream):
        self.stream = stream

    def take(self, count):
        data = self.stream.read(count)
        if len(data) < count:
            raise EOFError
        return data.decode("latin-1")

    def integer(self):
        length = 1
        while (first := self.take(1)) not in "+-":
            length = int(first + self.take(length - 1))
        return int(first + self.take(length))

    def string(self):
        return self.take(self.integer())

    def attributes(self):
        values = {}
        for _ in range(self.integer()):
            size, name = self.integer(), self.string()
            key = f"{name}.{self.string()}" if self.integer() else name
            values[key] = self.string()
            self.integer()
            if size < len(key) + len(values[key]) + 2:
                raise EOFError  # the real server never answers such a request either
        return values
