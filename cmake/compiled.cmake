# Defines nnclust::compiled. The project that links it builds it, once, with its own compiler, so no
# binary has to match that compiler's standard library.
function(nnclust_add_compiled source)
  if(TARGET nnclust::compiled OR NOT CMAKE_CXX_COMPILER_LOADED)
    return()
  endif()
  add_library(nnclust_compiled STATIC EXCLUDE_FROM_ALL ${source})
  add_library(nnclust::compiled ALIAS nnclust_compiled)
  target_link_libraries(nnclust_compiled PUBLIC nnclust::nnclust)
  target_compile_definitions(nnclust_compiled PUBLIC NNCLUST_COMPILED)
  # The kernels are optimised even in a program that is being debugged.
  target_compile_options(nnclust_compiled
                         PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O3 -DNDEBUG>)
  set_target_properties(nnclust_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()
