"""Clusters the National Cancer Institute's compounds that RDKit ships, and writes a report."""

from rdkit import RDConfig

from nnclust.cli import main

compounds = f"{RDConfig.RDDataDir}/NCI/first_5K.smi"
status = main(["auto", compounds, "-o", "clusters.csv", "--report", "demo.html"])
print("saved clusters.csv and demo.html" if status == 0 else "the demo failed")
raise SystemExit(status)
