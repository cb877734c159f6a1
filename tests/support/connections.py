"""Short ways to drive a `Connection`."""

import json

from .wire import META, notification, request, response

VERSION = next(iter(META))
PEER = {"name": "skiff", "version": "1"}


def initialize(revision):
    return request("initialize", {"protocolVersion": revision, "capabilities": {}, "clientInfo": PEER})


def greeting(revision):
    return response({"protocolVersion": revision, "capabilities": {}, "serverInfo": PEER})


def cancel(request_id):
    return notification("notifications/cancelled", {"requestId": request_id})


def one(connection, frame):
    [message] = connection.receive(frame if isinstance(frame, bytes) else json.dumps(frame))
    return message


def reply(connection, frame):
    data = connection.reject(one(connection, frame))
    return data and json.loads(data)


def idle(connection):
    return connection.pending == {"client": {}, "server": {}}
