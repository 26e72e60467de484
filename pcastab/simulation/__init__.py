"""The simulation study: design → engine → store → study, driven by `run.simulate`."""
