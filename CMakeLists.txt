cmake_minimum_required(VERSION 3.18...4.5)
project(nnclust VERSION 0.2.0 LANGUAGES CXX)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(cmake/compiled.cmake)
include(cmake/nanoflann.cmake)
find_package(Threads REQUIRED)

add_library(nnclust INTERFACE)
add_library(nnclust::nnclust ALIAS nnclust)
target_compile_features(nnclust INTERFACE cxx_std_17)
target_link_libraries(nnclust INTERFACE Threads::Threads)
target_include_directories(
  nnclust INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(nnclust SYSTEM INTERFACE $<BUILD_INTERFACE:${NNCLUST_NANOFLANN_DIR}>)
nnclust_add_compiled(cpp/src/instances.cpp)

if(SKBUILD)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  set(search_sources inputs neighbors queries blocks cells radius)
  set(cluster_sources module rdkit cluster communities explain graph chameleon)
  foreach(half search cluster)
    list(TRANSFORM ${half}_sources REPLACE ".+" "cpp/bindings/\\0.cpp")
    set_source_files_properties(${${half}_sources} PROPERTIES UNITY_GROUP ${half})
  endforeach()
  # Link-time optimisation would only slow the build: the library is header-only.
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
  pybind11_add_module(_core ${search_sources} ${cluster_sources})
  # Each translation unit compiles the headers again, so there are only two.
  set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_link_libraries(_core PRIVATE nnclust::nnclust)
  install(TARGETS _core DESTINATION .)
endif()

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  install(DIRECTORY cpp/include/nnclust TYPE INCLUDE)
  # One include path then serves, unless nanoflann's own package already lives there.
  # The header opens with its licence.
  if(NOT NNCLUST_NANOFLANN_DIR STREQUAL CMAKE_INSTALL_FULL_INCLUDEDIR)
    install(FILES ${NNCLUST_NANOFLANN_DIR}/nanoflann.hpp TYPE INCLUDE)
  endif()

  set(config_dir ${CMAKE_INSTALL_DATADIR}/cmake/nnclust)
  install(TARGETS nnclust EXPORT nnclustTargets)
  install(EXPORT nnclustTargets NAMESPACE nnclust:: DESTINATION ${config_dir})
  write_basic_package_version_file(nnclustConfigVersion.cmake COMPATIBILITY SameMinorVersion
                                   ARCH_INDEPENDENT)
  install(FILES cmake/nnclustConfig.cmake cmake/compiled.cmake cpp/src/instances.cpp
                ${PROJECT_BINARY_DIR}/nnclustConfigVersion.cmake DESTINATION ${config_dir})
endif()
