#!/usr/bin/env bash
# Builds a wheel for any Linux with glibc 2.28 or later, in wheelhouse/, and runs it where there is
# no compiler. Zig links against that old glibc and brings its own C++ library, so no container is
# needed.
set -euo pipefail
cd "$(dirname "$0")/../.."

outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
machine=$(uname -m)

zig=$(python -c "import ziglang; print(ziglang.__path__[0])")/zig
CXX="$zig c++ -target $machine-linux-gnu.2.28" \
  python -m pip wheel --quiet --no-deps --wheel-dir "$outside/built" .
auditwheel repair --plat "manylinux_2_28_$machine" --only-plat --wheel-dir "$outside/repaired" \
  "$outside"/built/*.whl

python -m venv "$outside/venv"
python -m pip --python "$outside/venv" install --quiet --only-binary :all: "$outside"/repaired/*.whl
alone=(env -i -C "$outside" PATH="$outside/venv/bin")
"${alone[@]}" nnclust auto "$PWD/tests/data/spirals.csv" --columns x,y -o clusters.csv
test "$(sort -u "$outside/clusters.csv" | xargs)" = "0 1 cluster"
"${alone[@]}" python "$PWD/tests/packaging/smoke.py"

mkdir -p wheelhouse
cp -v "$outside"/repaired/*.whl wheelhouse/
