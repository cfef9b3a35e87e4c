"""A real Dask cluster of two processes on this machine."""

from distributed import LocalCluster


def cluster_of(n_workers=2, **options):
    return LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        **options,
    )
