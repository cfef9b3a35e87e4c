"""Threads, forks, signals and memory caps."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import nnclust
from support import make, run_python

pytestmark = pytest.mark.slow
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def test_importing_loads_only_numpy():
    loaded = run_python("""
        import sys, numpy
        before = set(sys.modules)
        import nnclust
        nnclust.jarvis_patrick([[0], [1], [5]], 1)
        names = {name.partition(".")[0] for name in set(sys.modules) - before}
        print(sorted(names - sys.stdlib_module_names - {"numpy"}))
    """)
    assert loaded == "['nnclust']"


def test_the_commands_for_models_need_no_scikit_learn(tmp_path, data_folder):
    file, model, output = map(str, (data_folder / "spirals.csv", tmp_path / "m", tmp_path / "o"))
    printed = run_python(f"""
        import sys
        sys.modules["sklearn"] = None
        from nnclust.cli import main
        print(main(["auto", {file!r}, "--columns", "x,y", "--save", {model!r}, "-o", {output!r}]))
        for command in ("predict", "update"):
            print(main([command, {model!r}, {file!r}, "-o", {output!r}]))
    """)
    assert printed.split() == ["0"] * 3
    assert type(nnclust.load(model)) is nnclust.AutoCluster


def test_calls_from_several_threads_agree():
    X = make("blobs", 40_000, 2)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: nnclust.jarvis_patrick(X, 10, 6).tolist(), range(8)))
    assert all(result == results[0] for result in results)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_call_after_fork():
    status = run_python("""
        import os, numpy, nnclust
        X = numpy.random.default_rng(0).random((50_000, 2))
        labels = nnclust.jarvis_patrick(X, 10, 6, n_jobs=2)
        if os.fork() == 0:
            os._exit(int((nnclust.jarvis_patrick(X, 10, 6, n_jobs=2) != labels).any()))
        print(os.wait()[1])
    """)
    assert status == "0"


@linux_only
@pytest.mark.parametrize(
    "call",
    [
        "jarvis_patrick(rng.random((400_000, 60), 'f'), 10)",
        "knn(rng.random((1_000_000, 12)), 10, method='tree')",
        "knn(PackedBits(rng.integers(0, 256, (400_000, 128), 'B')), 10, 'tanimoto')",
        "knn(range(50_000), 5, lambda a, b: abs(a - b))",
        "summarize(rng.random((200_000, 50)), numpy.zeros(200_000, int))",
    ],
)
def test_ctrl_c_stops_a_call_and_its_threads(call):
    # The timeout, far below the call's own time, is what shows that it stopped.
    extra_threads = run_python(
        f"""
        import os, signal, numpy
        from nnclust import *
        rng = numpy.random.default_rng(0)
        before = len(os.listdir("/proc/self/task"))
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.8)
        try:
            {call}
        except KeyboardInterrupt:
            print(len(os.listdir("/proc/self/task")) - before)
    """,
        timeout=15,
    )
    assert extra_threads == "0"


@linux_only
def test_a_memory_cap_raises_and_the_next_call_works():
    outcomes = run_python("""
        import resource, numpy, nnclust
        X = numpy.random.default_rng(0).random((500_000, 2))
        expected = nnclust.jarvis_patrick(X[:1000], 10)
        for room in (2, 20, 60, 150):
            in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (in_use + room * 2**20, resource.RLIM_INFINITY))
            try:
                nnclust.knn(X, 200, n_jobs=4)
            except MemoryError:
                print((nnclust.jarvis_patrick(X[:1000], 10) == expected).all())
            resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
    """)
    assert outcomes.split() == ["True"] * 4


@linux_only
@pytest.mark.parametrize(("n_jobs", "helpers"), [(-1, "0"), (3, "2")])
def test_the_default_threads_follow_omp_num_threads(n_jobs, helpers):
    most = run_python(f"""
        import os
        os.environ["OMP_NUM_THREADS"] = "1"
        import numpy, nnclust
        counts = []
        X = numpy.random.default_rng(0).random((30_000, 200), "f")
        count = lambda *_: counts.append(len(os.listdir("/proc/self/task")))
        count()
        nnclust.knn(X, 5, n_jobs={n_jobs}, progress=count)
        print(max(counts) - counts[0])
    """)
    assert most == helpers


@linux_only
def test_a_cap_that_leaves_a_new_thread_only_its_stack():
    statuses = run_python("""
        import os, resource, numpy, nnclust
        X = numpy.random.default_rng(0).random((40_000, 2))
        statuses = set()
        for room in range(8 * 2**20, 10 * 2**20, 4096):
            if os.fork() == 0:
                in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
                resource.setrlimit(resource.RLIMIT_AS, (in_use + room, resource.RLIM_INFINITY))
                try:
                    nnclust.knn(X, 50, n_jobs=4)
                except MemoryError:
                    os._exit(0)
                os._exit(1)
            statuses.add(os.wait()[1])
        print(statuses)
    """)
    assert statuses == "{0}"


@pytest.mark.parametrize(
    "call",
    [
        "knn(X, 10)",
        "knn(X[:300], 10)",
        "knn(X, 10, progress=lambda *_: time.sleep(0.01))",
        "knn(range(5000), 5, lambda a, b: abs(a - b))",
        "chameleon(X[:, :2], 5)",
    ],
)
def test_the_interpreter_exits_while_a_daemon_thread_is_in_a_call(call):
    printed = run_python(f"""
        import threading, time, numpy
        from nnclust import *
        X = numpy.random.default_rng(0).random((100_000, 60), "f")

        class SlowToGo:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)

        def work():
            while True:
                {call}

        time.slow = SlowToGo()
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.3)
        print("done")
    """)
    assert printed == "done"


@linux_only
@pytest.mark.parametrize("caller", ["work()", "pool.submit(work).result()"])
def test_sigterm_during_chameleon_reaches_the_programs_handler(caller):
    printed = run_python(f"""
        import os, signal, subprocess, numpy, nnclust
        from concurrent.futures import ThreadPoolExecutor
        X = numpy.random.default_rng(0).random((40_000, 2))
        work, pool, caught = lambda: nnclust.chameleon(X, 5), ThreadPoolExecutor(), []
        expected = work()
        signal.signal(signal.SIGTERM, lambda *_: caught.append(1))
        loop = f"for i in $(seq 200); do kill {{os.getpid()}}; sleep 0.005; done"
        with subprocess.Popen(loop, shell=True) as sender:
            print(({caller} == expected).all(), len(caught) > 0)
            sender.kill()
    """)
    assert printed == "True True"


@linux_only
def test_chameleon_after_a_fork_and_after_its_helper_is_killed():
    printed = run_python("""
        import os, numpy, nnclust
        X = numpy.random.default_rng(0).random((2000, 2))
        expected = nnclust.chameleon(X, 5)
        helper = nnclust._cluster.metis._idle[0].process
        if (child := os.fork()) == 0:
            os._exit(int((nnclust.chameleon(X, 5) != expected).any()))
        print(os.waitpid(child, 0)[1], helper.poll())
        helper.kill()
        helper.wait()
        print((nnclust.chameleon(X, 5) == expected).all())
    """)
    assert printed.split() == ["0", "None", "True"]


def test_a_call_while_another_thread_is_importing_scipy():
    labels = run_python("""
        import sys, types, nnclust
        sys.modules["scipy.sparse"] = types.ModuleType("scipy.sparse")
        print(nnclust.jarvis_patrick([[0], [1], [5]], 1))
    """)
    assert labels == "[0 0 1]"


@pytest.mark.parametrize("imports_first", [True, False])
@pytest.mark.parametrize("own_limit", ["", "1"])
def test_a_local_dask_client_takes_no_threads_away(monkeypatch, imports_first, own_limit):
    monkeypatch.delenv("MALLOC_TRIM_THRESHOLD_", raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    if own_limit:
        monkeypatch.setenv("OMP_NUM_THREADS", own_limit)
    printed = run_python(f"""
        import os
        if {imports_first}:
            import nnclust
        from distributed import Client
        with Client(n_workers=1, threads_per_worker=1, dashboard_address=None) as client:
            from nnclust._threads import thread_count
            on_worker = client.submit(thread_count, -1).result()
            print(os.environ["OMP_NUM_THREADS"], thread_count(-1), on_worker)
    """)
    assert printed.split() == ["1", own_limit or str(nnclust._core.allowed_cores()), "1"]
