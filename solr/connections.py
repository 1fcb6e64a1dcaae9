"""Connections that give up quickly on a node that is not there, and wait for one that is only busy."""

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection

CONNECT_SECONDS = 5


class _Connection(HTTPConnection):
    """urllib3 applies its connect timeout while it sends the body too. So that one is long, and this sets its own."""

    def connect(self) -> None:
        sending_seconds = self.timeout
        self.timeout = CONNECT_SECONDS
        try:
            super().connect()
        finally:
            self.timeout = sending_seconds
        self.sock.settimeout(sending_seconds)


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Connection


class _SecurePool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _SecureConnection


def new_pool() -> urllib3.PoolManager:
    """Returns a pool in which a request's timeout covers sending and answering, but not connecting."""
    pool = urllib3.PoolManager(maxsize=32, retries=False)
    pool.pool_classes_by_scheme = {"http": _Pool, "https": _SecurePool}
    return pool
