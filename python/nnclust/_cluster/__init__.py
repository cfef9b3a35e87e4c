"""One file for each method: its parameters, its fit, its rule for new rows and its function."""
