"""What the library needs of threads. Nothing here knows about games or searches."""
