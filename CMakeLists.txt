cmake_minimum_required(VERSION 3.18...4.5)
project(nnclust VERSION 0.1.0 LANGUAGES CXX)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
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

if(SKBUILD)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  # Link-time optimisation would only slow the build: the library is header-only.
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
  pybind11_add_module(_core ${binding_sources})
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
  install(FILES cmake/nnclustConfig.cmake ${PROJECT_BINARY_DIR}/nnclustConfigVersion.cmake
          DESTINATION ${config_dir})
endif()
