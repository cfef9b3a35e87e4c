"""Formats that are known by the ending of a file's name, and are not plain tables of text."""

PARQUET = (".parquet", ".pq", ".parq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_UNREAD = {
    "JSON, other than JSON Lines (.jsonl),": ".json .geojson",
    "HDF5, other than AnnData (.h5ad),": ".h5 .hdf5 .hdf .loom .h5mu .h5seurat",
    "an archive": ".zip .tar .tgz .7z .rar .bz2 .xz .zst",
    "a pickle": ".pkl .pickle .joblib .pt .pth",
    "R's data": ".rds .rda .rdata",
    "SPSS, Stata or SAS data": ".sav .dta .sas7bdat .xpt",
    "a database": ".sqlite .sqlite3 .db .duckdb .mdb .accdb .dbf",
    "a document": ".pdf .doc .docx .html .htm .xml .numbers",
    "a binary file": ".bin",
    "Matrix Market": ".mtx",
    "MATLAB's data": ".mat",
    "flow cytometry's FCS": ".fcs",
    "a structure in MOL2 or PDB": ".mol2 .pdb",
    "a shapefile or GeoPackage": ".shp .gpkg",
    "safetensors": ".safetensors",
    "Avro or ORC": ".avro .orc",
}


def unread_format(suffix: str) -> str | None:
    return next((name for name, endings in _UNREAD.items() if suffix in endings.split()), None)
