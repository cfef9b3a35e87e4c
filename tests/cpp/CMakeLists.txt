cmake_minimum_required(VERSION 3.18...4.5)
project(nnclust_tests LANGUAGES CXX)

add_subdirectory(../.. nnclust)
find_package(doctest REQUIRED)
enable_testing()

# Two files include the whole library, which shows that the headers link.
add_executable(tests main.cpp search.cpp algorithms.cpp bytes.cpp inverted_file.cpp)
target_link_libraries(tests PRIVATE nnclust::nnclust doctest::doctest)
if(NOT MSVC)
  target_compile_options(tests PRIVATE -Wall -Wextra -Wpedantic -Werror)
endif()
add_test(NAME tests COMMAND tests)
