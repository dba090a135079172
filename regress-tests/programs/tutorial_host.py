"""Runs `pulumi ARGS` on the `__main__.py` in the working folder, with no language host.

The engine calls back to the server that Pulumi's Automation API uses for inline programs.
"""

import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
from pulumi.automation._server import LanguageServer
from pulumi.runtime.proto import language_pb2_grpc


def program() -> None:
    runpy.run_path("__main__.py")


server = grpc.server(ThreadPoolExecutor())
language_pb2_grpc.add_LanguageRuntimeServicer_to_server(LanguageServer(program), server)
port = server.add_insecure_port("127.0.0.1:0")
server.start()
status = subprocess.call(["pulumi", *sys.argv[1:], f"--client=127.0.0.1:{port}"])
server.stop(0)
sys.exit(status)
