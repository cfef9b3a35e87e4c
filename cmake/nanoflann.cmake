# Sets NNCLUST_NANOFLANN_DIR to the folder that holds nanoflann.hpp: an installed copy, else
# conda-forge's, else upstream's. (The Python package named nanoflann is an empty placeholder.)

option(NNCLUST_FETCH_NANOFLANN "Ignore an installed nanoflann and fetch the pinned one" OFF)

function(nnclust_fetch_nanoflann)
  # The SHA-256 of the header: conda-forge's 1.6.1, and upstream's 1.7.1.
  set(checksums 04ad70bf8ad02beedcd9c95526488a4db375ecc5000a262b7b127d43875dae7e
                b4b6f234fe366bb8a40f94e6729a8390542ea5ed6336c42e504b07f5e0952d1d)
  set(prefix ${PROJECT_BINARY_DIR}/nanoflann)
  set(header ${prefix}/include/nanoflann.hpp)

  find_program(NNCLUST_MICROMAMBA micromamba)
  if(NNCLUST_MICROMAMBA AND NOT EXISTS ${header})
    execute_process(COMMAND ${NNCLUST_MICROMAMBA} create --yes --quiet --no-deps --prefix ${prefix}
                            --override-channels --channel conda-forge nanoflann=1.6.1)
  endif()
  if(NOT EXISTS ${header})
    file(DOWNLOAD https://raw.githubusercontent.com/jlblancoc/nanoflann/v1.7.1/include/nanoflann.hpp
         ${header} TLS_VERIFY ON TIMEOUT 60 STATUS ignored)
  endif()

  if(EXISTS ${header})
    file(SHA256 ${header} found)
  endif()
  if(NOT "${found}" IN_LIST checksums)
    file(REMOVE_RECURSE ${prefix})
    message(FATAL_ERROR "nnclust needs nanoflann 1.4 or later, and could not fetch it. Install "
                        "libnanoflann-dev (Debian, Ubuntu) or nanoflann (conda-forge, Homebrew, "
                        "vcpkg), or set NNCLUST_NANOFLANN_DIR to the folder with nanoflann.hpp.")
  endif()
  set(NNCLUST_NANOFLANN_DIR ${prefix}/include CACHE PATH "The folder with nanoflann.hpp" FORCE)
endfunction()

if(NOT EXISTS "${NNCLUST_NANOFLANN_DIR}/nanoflann.hpp")
  unset(NNCLUST_NANOFLANN_DIR CACHE)
  if(NOT NNCLUST_FETCH_NANOFLANN)
    find_path(NNCLUST_NANOFLANN_DIR nanoflann.hpp DOC "The folder with nanoflann.hpp")
  endif()
  if(NOT NNCLUST_NANOFLANN_DIR)
    nnclust_fetch_nanoflann()
  endif()
endif()
