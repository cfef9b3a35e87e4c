"""Chemical series among the National Cancer Institute compounds that come with RDKit."""

from pathlib import Path

import numpy as np
from rdkit import Chem, RDConfig, rdBase
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

import nnclust

rdBase.DisableLog("rdApp.*")
lines = (Path(RDConfig.RDDataDir) / "NCI" / "first_5K.smi").read_text().splitlines()
molecules = [mol for line in lines if (mol := Chem.MolFromSmiles(line.split()[0]))]

morgan = GetMorganGenerator(radius=2, fpSize=2048)
bits = np.array([morgan.GetFingerprintAsNumPy(mol) for mol in molecules])
X = nnclust.PackedBits(np.packbits(bits, axis=1))

labels = nnclust.jarvis_patrick(X, k=14, kt=8, metric="tanimoto", max_distance=0.6)
print(f"{len(X)} molecules in {labels.max() + 1} clusters; the largest, with their medoids:")
for cluster in np.sort(nnclust.summarize(X, labels, metric="tanimoto"), order="size")[:-6:-1]:
    print(f"{cluster['size']:5}  {Chem.MolToSmiles(molecules[cluster['medoid']])}")

series = nnclust.fixed_diameter(X, 0.4, metric="tanimoto")
print(f"{series.max() + 1} groups in which every pair is at least 0.6 similar")
