"""Tasks that the server's own model carries out, with nothing but the public tools."""
