#!/usr/bin/env bash
# The C++ library under both compilers, both nanoflanns and the sanitizers. Needs clang, METIS,
# an installed nanoflann, and micromamba or the network for the other.
set -euo pipefail
cd "$(dirname "$0")/../.."

build_and_run() {
  local source=$1 folder=build/$2
  shift 2
  echo "== $folder"
  cmake -S "$source" -B "$folder" -G Ninja --log-level=WARNING "$@"
  cmake --build "$folder"
  ctest --test-dir "$folder" --output-on-failure --no-tests=error
}

checks="-O1 -g1 -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
build_and_run tests/cpp address -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_FLAGS="$checks -fsanitize=address,undefined"
build_and_run tests/cpp thread -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_FLAGS="$checks -fsanitize=thread" -DNNCLUST_FETCH_NANOFLANN=ON
build_and_run tests/cpp plain -DCMAKE_CXX_COMPILER=g++ -DCMAKE_CXX_FLAGS="-O1 -DNNCLUST_PLAIN_VECTORS"

# Without Python: install the library, and build the examples from a copy outside the tree.
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
cp -r examples/cpp "$outside/examples"
for fetch in OFF ON; do
  cmake -S . -B "build/install-$fetch" --log-level=WARNING -DNNCLUST_FETCH_NANOFLANN=$fetch
  cmake --install "build/install-$fetch" --prefix "$outside/$fetch" > /dev/null
  rm -rf "build/examples-$fetch"
  build_and_run "$outside/examples" "examples-$fetch" -DCMAKE_PREFIX_PATH="$outside/$fetch"
done

for compiler in g++ clang++; do
  echo "== every header alone, $compiler"
  find cpp/include -name '*.hpp' -printf '%P\n' | xargs -P "$(nproc)" -I {} \
    $compiler -std=c++17 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -Icpp/include -include {} -x c++ /dev/null
done
