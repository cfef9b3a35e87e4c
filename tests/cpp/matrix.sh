#!/usr/bin/env bash
# The C++ library under both compilers and standard libraries, two nanoflanns and the sanitizers, and
# compiled for macOS and Windows. `.ci/run` lists the Debian packages that it needs.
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

# Debian's nanoflann is 1.4. conda-forge's 1.6.1 is one of those that cannot split coincident points.
export CXX=clang++
checks="-O1 -g1 -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
build_and_run tests/cpp address -DCMAKE_CXX_FLAGS="$checks -fsanitize=address,undefined"
build_and_run tests/cpp address-libc++ -DNNCLUST_FETCH_NANOFLANN=ON \
  -DCMAKE_CXX_FLAGS="$checks -fsanitize=address,undefined -stdlib=libc++"
build_and_run tests/cpp thread -DCMAKE_CXX_FLAGS="$checks -fsanitize=thread"
export CXX=g++
build_and_run tests/cpp plain -DCMAKE_CXX_FLAGS="-O1 -DNNCLUST_PLAIN_VECTORS"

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

strict=(-std=c++17 -Wall -Wextra -Wpedantic -Werror -Icpp/include)
in_parallel() { xargs -P "$(nproc)" -I {} "$@"; }

echo "== the bindings, libc++"
read -ra python_headers <<< "$(python -m pybind11 --includes | sed 's/-I/-isystem/g')"
printf '%s\n' cpp/bindings/*.cpp |
  in_parallel clang++ -stdlib=libc++ "${strict[@]}" "${python_headers[@]}" -fsyntax-only {}

for target in aarch64-macos x86_64-windows-gnu; do
  echo "== the example, $target"
  python -m ziglang c++ -target $target "${strict[@]}" -Wno-nullability-completeness -O1 \
    -isystem "$outside/ON/include" examples/cpp/rings.cpp -o "$outside/rings-$target"
done

for compiler in g++ "clang++ -stdlib=libc++"; do
  echo "== every header alone, $compiler"
  # shellcheck disable=SC2086
  find cpp/include -name '*.hpp' -printf '%P\n' |
    in_parallel $compiler "${strict[@]}" -fsyntax-only -include {} -x c++ /dev/null
done
