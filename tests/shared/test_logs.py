import json
import logging
import os

from browserbridge_shared.logs import JsonFormatter, UnblockingHandler


def test_a_log_that_nobody_reads_loses_lines_and_says_how_many():
    read_end, write_end = os.pipe()
    with open(read_end, "rb", buffering=0) as reader, open(write_end, "w") as writer:
        handler = UnblockingHandler(writer)
        handler.setFormatter(JsonFormatter())
        for _ in range(2000):
            handler.handle(logging.makeLogRecord({"msg": "x" * 1000}))
        kept = reader.read(2**24).splitlines()
        handler.handle(logging.makeLogRecord({"msg": "again"}))
        assert json.loads(reader.read(2**24))["linesLost"] == 2000 - len(kept)
