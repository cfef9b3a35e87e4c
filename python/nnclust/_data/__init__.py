"""What users pass in: arrays, tables, labels and fingerprints."""
