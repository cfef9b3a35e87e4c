#include <exception>
#include <iostream>

#include "harness.hpp"

int main() {
  int passed = 0;
  int failed = 0;
  for (const auto list : {search_tests, algorithm_tests}) {
    for (const auto& [name, test] : list()) {
      try {
        test();
        ++passed;
      } catch (const std::exception& error) {
        std::cout << "FAILED " << name << ": " << error.what() << '\n';
        ++failed;
      }
    }
  }
  std::cout << "C++: " << passed << " passed, " << failed << " failed\n";
  return failed;
}
