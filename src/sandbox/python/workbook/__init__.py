"""The Python side of the sandbox. `runtime/python/` calls `program.step`, once for each thing that happens."""
