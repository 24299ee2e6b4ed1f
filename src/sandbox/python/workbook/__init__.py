"""The Python side of the sandbox. `runtime/python/` calls `step`, once for each thing that happens."""
