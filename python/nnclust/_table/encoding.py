"""How a table's columns become rows, as fitted to one table and applied to any later one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._chem.molecules import fingerprint_all
from .._data.names import find_column
from .._errors import InputError
from .arrow import texts_of
from .columns import Column
from .mixed import Categories, Scale, encode


@dataclass
class Feature:
    name: str
    position: int
    kind: str  # "number", "date", "category", "vectors" or "molecules"
    encoder: Scale | Categories | None = None  # under the mixed metric
    date_form: str | None = None

    def values(self, column: Column) -> NDArray[Any]:
        if isinstance(self.encoder, Categories):
            return self.encoder.codes(column)
        return column.days(self.date_form) if self.kind == "date" else column.numbers


@dataclass
class Encoding:
    features: list[Feature]
    uses: list[tuple[str, str]]  # each column's name, and how it is used or why it is not
    is_segmented: bool = False  # whether auto_cluster is to find a few round segments

    @classmethod
    def of_numbers(cls, names: list[str]) -> Encoding:
        return cls(
            [Feature(name, at, "number") for at, name in enumerate(names)],
            [(name, "number") for name in names],
        )

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Encoding:
        """The inverse of `dataclasses.asdict`."""
        features = [Feature(**one) for one in fields["features"]]
        for feature, one in zip(features, fields["features"], strict=True):
            if encoder := one["encoder"]:
                feature.encoder = (Categories if "texts" in encoder else Scale)(**encoder)
        return cls(features, fields["uses"], fields["is_segmented"])

    @property
    def is_mixed(self) -> bool:
        return self.features[0].encoder is not None

    @property
    def is_plain(self) -> bool:
        """Whether the table is taken whole and as it is, like an array."""
        return all(use == "number" for _, use in self.uses)

    def chosen_from(self, columns: Sequence[Column], has_names: bool) -> list[Column]:
        """A later table's features: by name, or by position if either table has no names."""
        names, fitted = [column.name for column in columns], [name for name, _ in self.uses]
        places = {name: at for at, name in enumerate(names)}
        is_named = all(
            one.name and (one.name in places or not one.name.isdecimal()) for one in self.features
        )
        if has_names and is_named and names != fitted:
            return [
                columns[places[one.name] if one.name in places else find_column(names, one.name)]
                for one in self.features
            ]
        if len(columns) == len(fitted):
            return [columns[one.position] for one in self.features]
        if len(columns) == len(self.features):
            return list(columns)
        raise ValueError(f"there are {len(columns)} columns, but the data has {len(fitted)}")

    def rows(self, chosen: Sequence[Column], threads: int = 1) -> Any:
        kind = self.features[0].kind
        if kind == "vectors":
            return chosen[0].vectors()
        if kind == "molecules":
            return fingerprint_all(texts_of(chosen[0].cells))
        pairs = list(zip(self.features, chosen, strict=True))
        if self.is_mixed:
            return encode(
                [(one.encoder, one.values(column)) for one, column in pairs if one.encoder], threads
            )
        values = [one.values(column) for one, column in pairs]
        for own, column in zip(values, chosen, strict=True):
            if np.isnan(own).any():
                raise InputError(
                    "is missing",
                    int(np.isnan(own).argmax()),
                    column.position,
                    option="mixed",
                    remedy="fill or drop that row, or pass metric='mixed'",
                )
        return np.stack(values, axis=1)
