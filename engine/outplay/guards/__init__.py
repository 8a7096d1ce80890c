"""What every search does, unasked, so that faulty rules get an error and not a wrong answer."""
