"""On PYTHONPATH, makes a worker misbehave on a filing that asks for it."""

import os
import sys
import time

if "filingmill_builder.workers.serving" in " ".join(sys.orig_argv):
    from filingmill_builder.dataset.build import rows

    convert_body = rows.convert_body

    def misbehave(body, name, *rest):
        data = body.read()
        if b"CRASH" in data:
            os._exit(139)
        if b"HANG" in data or b"SWELL" in data:
            _held = b"x" * 300_000_000 if b"SWELL" in data else None
            time.sleep(60)
        if b"WAIT" in data:
            gate = os.environ["GATE"]
            with open(f"{gate}.reached", "w", encoding="ascii") as file:
                file.write(str(os.getppid()))
            while not os.path.exists(gate):
                time.sleep(0.01)
        return convert_body(body, name, *rest)

    rows.convert_body = misbehave
