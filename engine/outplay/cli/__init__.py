"""The `outplay` command. Each verb has a module, and `app` lists them."""

from outplay.cli.app import main

__all__ = ["main"]
