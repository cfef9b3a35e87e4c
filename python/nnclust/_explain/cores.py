"""Traits from molecules: a common core, and over-represented rings and groups."""

import functools
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from .._extras import require
from .traits import Clusters, Trait, excesses, percent

_MOST_EXAMINED = 10_000  # molecules in all, though every cluster of two or more has two
_MOST_CORES = 300  # for the largest clusters: the search for one can take a second
_FOR_A_CORE = 8
_LEAST_CORE_ATOMS = 5

# A name, its SMARTS, and the names that it makes needless.
_GROUPS = """
steroid [#6]1~*~*~*2~*(~*~1)~*~*~C1~*~2~*~C~C2~C~C~C~C~1~2 cyclohexane
purine c1ncc2ncnc2n1 pyrimidine,imidazole
quinazoline c1ccc2ncncc2c1 pyrimidine,phenyl
quinoline c1ccc2ncccc2c1 pyridine,phenyl
isoquinoline c1ccc2cnccc2c1 pyridine,phenyl
indole c1ccc2nccc2c1 pyrrole,phenyl
indazole c1ccc2nncc2c1 pyrazole,phenyl
benzimidazole c1ccc2ncnc2c1 imidazole,phenyl
benzothiazole c1ccc2scnc2c1 thiazole,phenyl
benzofuran c1ccc2occc2c1 furan,phenyl
coumarin O=c1ccc2ccccc2o1 phenyl
chromone O=c1ccoc2ccccc12 phenyl
naphthalene c1ccc2ccccc2c1 phenyl
biphenyl c1ccccc1-!@c1ccccc1 phenyl
quinone O=[#6]1[#6]=,:[#6][#6](=O)[#6]=,:[#6]1 ketone
adamantane C1C2CC3CC1CC(C2)C3 cyclohexane
beta-lactam O=C1CCN1 amide
sugar [$(C1OCC([OX2])C([OX2])C1),$(C1OCC([OX2])C1[OX2])] alcohol,ether
pyridine c1ccncc1
pyrimidine c1cncnc1
pyrazine c1cnccn1
triazine [$(c1ncncn1),$(c1cnncn1)]
pyrrole c1ccnc1
imidazole c1cncn1
pyrazole c1cnnc1
triazole [$(c1cnnn1),$(c1nncn1)]
tetrazole c1nnnn1
thiazole c1cscn1
oxazole [$(c1cocn1),$(c1cnoc1)]
oxadiazole [$(c1nnco1),$(c1ncon1)]
thiophene c1ccsc1
furan c1ccoc1
piperidine C1CCNCC1 amine
piperazine C1CNCCN1 amine
morpholine C1COCCN1 amine,ether
pyrrolidine C1CCNC1 amine
cyclohexane C1CCCCC1
cyclopropane C1CC1
phenyl c1ccccc1
peptide NC(=O)[CX4]NC(=O)[CX4]N amide
sulfonamide S(=O)(=O)N
sulfone [#6]S(=O)(=O)[#6]
sulfonate S(=O)(=O)O
phosphorus [#15]
thiocarbonyl [#6]=[SX1]
thioether [#6][SX2][#6]
thiol [SX2H]
urea NC(=O)N
carbamate NC(=O)O
guanidine NC(=N)N
hydrazone C=NN imine
oxime C=NO imine
imine [#6]C=N
azo [#6]N=N[#6]
hydroxamate C(=O)N[OH] amide
amide [#6]C(=O)N
carboxylic_acid C(=O)[OH,O-]
ester [#6]C(=O)O[#6]
ketone [#6][CX3](=O)[#6]
aldehyde [#6][CX3H]=O
nitrile C#N
nitro [N+](=O)[O-]
ammonium [NX4+;H0]
aryl_amine c[NX3;!$(N[C,S]=[O,S,N]);!$(N~[O,N])] phenyl
amine [CX4][NX3;!$(N[C,S]=[O,S,N]);!$(Na);!$(N~[O,N])]
phenol c[OH] phenyl
alcohol [CX4][OH]
ether [#6;!$(C=O)][OX2][CX4]
trifluoromethyl C(F)(F)F fluoro
fluoro F
chloro Cl
bromo Br
iodo I
alkyne C#C
alkene C=C
long_chain [CH2;!R][CH2;!R][CH2;!R][CH2;!R][CH2;!R][CH2;!R]
metal [#12,#13,#20,#22,#23,#24,#25,#26,#27,#28,#29,#30,#46,#47,#48,#50,#51,#78,#79,#80,#82]
"""


def _rdkit(module: str) -> Any:
    return require(f"rdkit.{module}", "rdkit", "describing molecules")


@functools.cache
def _groups() -> list[tuple[str, Any, set[str]]]:
    lines = ([*line.split(), ""] for line in _GROUPS.strip().splitlines())
    return [
        (name.replace("_", " "), _rdkit("Chem").MolFromSmarts(smarts), set(covered.split(",")))
        for name, smarts, covered, *_ in lines
    ]


class Cores:
    """It examines a sample of each cluster, drawn by hashes of the SMILES."""

    def __init__(self, smiles: Sequence[str], column: str = "") -> None:
        self._smiles, self._column = smiles, column
        self._hashes = np.array([zlib.crc32(text.encode()) for text in smiles])
        self._groups_of: dict[int, list[int]] = {}

    def __call__(self, clusters: Clusters) -> Iterator[Trait]:
        alone = np.flatnonzero(np.append(clusters.sizes, 1)[clusters.labels] == 1)
        each = int(np.clip(_MOST_EXAMINED // max(int((clusters.sizes > 1).sum()), 1), 2, 40))
        samples = [
            self._sample(rows, each) if len(rows) > 1 else rows[:0] for rows in clusters.members
        ]
        with _rdkit("rdBase").BlockLogs():
            yield from self._group_traits(clusters, samples, alone)
            for cluster in np.argsort(-clusters.sizes, kind="stable")[:_MOST_CORES].tolist():
                yield from self._core(cluster, samples[cluster])
        for row in alone[clusters.labels[alone] >= 0].tolist():
            yield Trait(
                int(clusters.labels[row]), 1, self._smiles[row], self._smiles[row], self._column
            )

    def _sample(self, rows: Any, size: int) -> Any:
        return rows[np.argsort(self._hashes[rows], kind="stable")[:size]]

    def _molecule(self, row: int) -> Any:
        return _rdkit("Chem").MolFromSmiles(self._smiles[row])

    def _groups_in(self, row: int) -> list[int]:
        if row not in self._groups_of:
            molecule = self._molecule(row)
            patterns = enumerate(_groups() if molecule else ())
            self._groups_of[row] = [
                at for at, group in patterns if molecule.HasSubstructMatch(group[1])
            ]
        return self._groups_of[row]

    def _group_traits(self, clusters: Clusters, samples: list[Any], alone: Any) -> Iterator[Trait]:
        samples = [*samples, self._sample(alone, 500)]
        lengths = np.array(list(map(len, samples)))
        found = [self._groups_in(row) for row in np.concatenate(samples).tolist()]
        has_group = csr_array(
            (
                np.ones(sum(map(len, found))),
                [at for own in found for at in own],
                np.cumsum([0, *map(len, found)]),
            ),
            (len(found), len(_groups())),
        )
        labels = np.repeat([*range(clusters.count), -1], lengths).astype(np.int32)
        weights = np.repeat(np.append(clusters.sizes, len(alone)) / np.maximum(lengths, 1), lengths)
        # Members are alike by construction, so what most of them share is no chance.
        traits = list(
            excesses(
                has_group, Clusters(labels, clusters.count), 0.4, 1.5, weights, is_tested=False
            )
        )
        needless = {(one.cluster, name) for one in traits for name in _groups()[one.item][2]}
        for one in traits:
            if (one.cluster, name := _groups()[one.item][0]) not in needless:
                yield Trait(one.cluster, one.strength, name, f"{name}: {one.figures}", self._column)

    def _core(self, cluster: int, rows: Any) -> Iterator[Trait]:
        molecules = [one for one in map(self._molecule, rows.tolist()) if one]
        if len(molecules) < 2:
            return
        found = _rdkit("Chem.rdFMCS").FindMCS(
            molecules[:_FOR_A_CORE],
            threshold=0.75,
            timeout=1,
            ringMatchesRingOnly=True,
            completeRingsOnly=True,
        )
        if found.numAtoms < _LEAST_CORE_ATOMS:
            return
        matches = [
            (one, atoms) for one in molecules if (atoms := one.GetSubstructMatch(found.queryMol))
        ]
        if matches and 2 * len(matches) >= len(molecules):
            core = _rdkit("Chem").MolFragmentToSmiles(*matches[0], isomericSmiles=False)
            text = f"core {core}: in {percent(len(matches) / len(molecules))}"
            yield Trait(cluster, np.inf, "", text, self._column)
            yield Trait(cluster, 0, core, "", self._column)  # the name, if no group stands out
