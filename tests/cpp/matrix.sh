#!/usr/bin/env bash
# The C++ library under both compilers and standard libraries, two nanoflanns and the sanitizers, and
# compiled for macOS and Windows. `.ci/run` lists the Debian packages that it needs.
set -euo pipefail
cd "$(dirname "$0")/../.."

checks="-O1 -g1 -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
strict=(-std=c++17 -Wall -Wextra -Wpedantic -Werror -Icpp/include)

build_and_run() {
  local source=$1 folder=build/$2
  shift 2
  cmake -S "$source" -B "$folder" -G Ninja --log-level=WARNING "$@"
  cmake --build "$folder" --parallel 1
  ctest --test-dir "$folder" --output-on-failure --no-tests=error
}

install_to() {
  cmake -S . -B "build/install-$job" --log-level=WARNING -DNNCLUST_FETCH_NANOFLANN="$2"
  cmake --install "build/install-$job" --prefix "$1" > /dev/null
}

# Debian's nanoflann is 1.4. conda-forge's 1.6.1 is one of those that cannot split coincident points.
address() {
  CXX=clang++ build_and_run tests/cpp address -DNNCLUST_FETCH_NANOFLANN=ON \
    -DCMAKE_CXX_FLAGS="$checks -fsanitize=address,undefined -stdlib=libc++"
}
thread() { CXX=clang++ build_and_run tests/cpp thread -DCMAKE_CXX_FLAGS="$checks -fsanitize=thread"; }
plain() { CXX=g++ build_and_run tests/cpp plain -DCMAKE_CXX_FLAGS="-O1 -DNNCLUST_PLAIN_VECTORS"; }

# Without Python: install the library, and build the examples from a copy outside the tree.
examples() {
  cp -r examples/cpp "$outside/examples"
  install_to "$outside/library" OFF
  rm -rf build/examples
  CXX=g++ build_and_run "$outside/examples" examples -DCMAKE_PREFIX_PATH="$outside/library"
}

other_systems() {
  install_to "$outside/library" ON
  for target in aarch64-macos x86_64-windows-gnu; do
    python -m ziglang c++ -target $target "${strict[@]}" -Wno-nullability-completeness -O1 \
      -isystem "$outside/library/include" examples/cpp/rings.cpp -o "$outside/rings-$target"
  done
}

bindings() {
  read -ra python_headers <<< "$(python -m pybind11 --includes | sed 's/-I/-isystem/g')"
  printf '#include "%s"\n' cpp/bindings/*.cpp |
    clang++ -stdlib=libc++ "${strict[@]}" -I. "${python_headers[@]}" -fsyntax-only -x c++ -
}

headers_alone() {
  g++ "${strict[@]}" -fsyntax-only -include nnclust/nnclust.hpp -x c++ /dev/null
  find cpp/include -name '*.hpp' -printf '%P\n' |
    xargs -I {} clang++ -stdlib=libc++ "${strict[@]}" -fsyntax-only -include {} -x c++ /dev/null
}

# With no argument, all the jobs run, longest first and one on each core.
if (($# == 0)); then
  printf '%s\n' address headers_alone plain thread other_systems examples bindings |
    xargs -P "$(nproc)" -n 1 bash tests/cpp/matrix.sh
  exit
fi
job=$1
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
"$job" 2>&1 | sed -u "s/^/$job: /"
echo "$job: passed in $SECONDS s"
