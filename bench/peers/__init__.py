"""Hunch's backbone beside other runtimes. Each peer has a module, and a row in worker.PEERS."""
