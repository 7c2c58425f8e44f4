"""Several relay nodes as one. Only `nats_bus` does I/O."""
