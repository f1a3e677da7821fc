"""https in front of waitress, which has no TLS.

Connections are decrypted here and passed to a private loopback port of the same server, so that http and
https share one set of threads, limits and error answers.
"""

import asyncio
import logging
import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import Self

from web.channel import STALL_S

log = logging.getLogger(__name__)

MAX_CONNECTIONS = 100
HANDSHAKE_S = 10.0
LINGER_S = 1.0  # a client that has been silent for so long is not in the middle of an upload
CHUNK_BYTES = 1 << 16


class TlsProxy:
    """Runs in a thread of its own while it is entered."""

    def __init__(
        self, listener: socket.socket, backend_port: int, context_for: Callable[[str], ssl.SSLContext]
    ) -> None:
        """`context_for` is given the address of this machine to which a connection came."""
        self._listener, self.backend_port, self._context_for = listener, backend_port, context_for
        self._clients: dict[int, str] = {}  # by the port from which their requests reach the backend
        self._loop = asyncio.SelectorEventLoop()  # Windows' default loop logs every reset connection
        self._stopping = asyncio.Event()
        self._thread = threading.Thread(target=self._run, name="https", daemon=True)

    def client_address(self, backend_peer_port: int) -> str:
        """Empty for a connection that is not ours, or has gone."""
        return self._clients.get(backend_peer_port, "")

    def __enter__(self) -> Self:
        self._listener.setblocking(False)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join(timeout=5)

    def _run(self) -> None:
        async def until_stopped() -> None:
            accepting = asyncio.create_task(self._accept())
            await self._stopping.wait()
            accepting.cancel()

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(until_stopped())

    async def _accept(self) -> None:
        connections: set[asyncio.Task[None]] = set()
        while True:
            try:
                client, (address, *_) = await self._loop.sock_accept(self._listener)
            except OSError:  # out of file descriptors, or the client has already gone
                await asyncio.sleep(0.1)
                continue
            if len(connections) >= MAX_CONNECTIONS:
                client.close()
                continue
            connection = asyncio.create_task(self._serve(client, address))
            connections.add(connection)
            connection.add_done_callback(connections.discard)

    async def _serve(self, client: socket.socket, address: str) -> None:
        try:
            context = self._context_for(client.getsockname()[0].partition("%")[0])
        except OSError as error:
            log.error("The https certificate cannot be stored: %s.", error.strerror)
            client.close()
            return
        # A browser breaks the handshake off whenever it shows its warning.
        with suppress(OSError), ExitStack() as stack:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            from_client, to_client = await self._handshake(client, context)
            stack.enter_context(closing(to_client))
            from_backend, to_backend = await asyncio.open_connection("127.0.0.1", self.backend_port)
            stack.enter_context(closing(to_backend))
            port = to_backend.get_extra_info("sockname")[1]
            self._clients[port] = address
            stack.callback(self._clients.pop, port, None)
            requests = asyncio.create_task(_copy(from_client, to_backend))
            answers = asyncio.create_task(_copy(from_backend, to_client))
            stack.callback(requests.cancel)
            stack.callback(answers.cancel)
            await asyncio.wait([requests, answers], return_when=asyncio.FIRST_COMPLETED)
            requests.cancel()
            await asyncio.wait([requests])
            # Closing on an upload that was refused early would lose the client its answer.
            while await asyncio.wait_for(from_client.read(CHUNK_BYTES), LINGER_S):
                pass

    async def _handshake(
        self, client: socket.socket, context: ssl.SSLContext
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        reader = asyncio.StreamReader()
        transport, protocol = await self._loop.connect_accepted_socket(
            lambda: asyncio.StreamReaderProtocol(reader),
            client,
            ssl=context,
            ssl_handshake_timeout=HANDSHAKE_S,
        )
        assert isinstance(transport, asyncio.WriteTransport)
        return reader, asyncio.StreamWriter(transport, protocol, reader, self._loop)


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await reader.read(CHUNK_BYTES):
            writer.write(data)
            async with asyncio.timeout(STALL_S):
                await writer.drain()
