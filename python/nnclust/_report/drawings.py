"""Molecules as atoms and bonds in the plane, a few hundred bytes each, which molecule.js draws."""

from typing import Any

from .._extras import require

_MOST_ATOMS = 150


def drawings_of(smiles: list[str]) -> list[Any]:
    """For each: x and y of the atoms in tenths of an angstrom, the atoms' labels by place, and each
    bond's two atoms and order. None where there is no drawing."""
    chem, depictor, base = (
        require(f"rdkit.{name}", "rdkit", "drawing molecules")
        for name in ("Chem", "Chem.rdDepictor", "rdBase")
    )

    def draw(text: str) -> Any:
        molecule = chem.MolFromSmiles(text)
        if molecule is None or not 0 < molecule.GetNumAtoms() <= _MOST_ATOMS:
            return None
        depictor.Compute2DCoords(molecule)
        chem.KekulizeIfPossible(molecule, clearAromaticFlags=True)
        places = (10 * molecule.GetConformer().GetPositions()[:, :2]).round().astype(int)
        labelled = molecule.GetSubstructMatches(unusual, maxMatches=_MOST_ATOMS)
        bonds = map(molecule.GetBondWithIdx, range(molecule.GetNumBonds()))
        return [
            places.ravel().tolist(),
            {at: _label(molecule.GetAtomWithIdx(at)) for (at,) in labelled},
            [
                x
                for bond in bonds
                for x in (
                    bond.GetBeginAtomIdx(),
                    bond.GetEndAtomIdx(),
                    int(bond.GetBondTypeAsDouble()),
                )
            ],
        ]

    unusual = chem.MolFromSmarts("[!#6,!+0,D0]")
    with base.BlockLogs():
        return list(map(draw, smiles))


def _label(atom: Any) -> str:
    hydrogens, charge = atom.GetTotalNumHs(), atom.GetFormalCharge()
    count = "".join("₀₁₂₃₄₅₆₇₈₉"[int(digit)] for digit in str(hydrogens)) if hydrogens > 1 else ""
    signs = ("⁺" if charge > 0 else "⁻") * abs(charge)
    return f"{atom.GetSymbol()}{'H' if hydrogens else ''}{count}{signs}"
