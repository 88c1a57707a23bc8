# Runs at install time. Copies into `root` the `plugins` from the environment at `prefix`, the
# libraries that those and the `programs` need, and the licences of all that.
cmake_policy(VERSION 3.28...4.4)
include("${CMAKE_CURRENT_LIST_DIR}/Notices.cmake")

# No program names these, which are opened while it runs: MKL's kernels for each kind of CPU, Qt's
# OpenSSL, and the parts of cuDNN and NVRTC. On Windows, the BLAS, LAPACK and OpenMP libraries only
# forward their exports to mkl_rt and libomp, which a list of imports does not show.
if(CMAKE_HOST_WIN32)
    set(libraryFolder bin)
    set(late mkl_core.*.dll mkl_intel_thread.*.dll mkl_def.*.dll mkl_mc3.*.dll mkl_avx*.dll mkl_vml_*.dll
        mkl_rt*.dll libomp.dll cudnn*.dll nvrtc*.dll caffe2_nvrtc.dll)
    set(searched "${prefix}/bin")
    set(systemLibraries "[/\\\\][Ss]ystem32[/\\\\]")
    set(systemNames "^api-ms-" "^ext-ms-" "^nvcuda" "^ucrtbase")
else()
    set(libraryFolder lib)
    set(late libmkl_intel_thread.so.* libmkl_def.so.* libmkl_mc3.so.* libmkl_avx*.so.* libmkl_vml_*.so.*
        libssl.so.3 libcudnn*.so.9 libnvrtc*.so.12* libcaffe2_nvrtc.so)
    set(systemNames "^(ld-linux|lib(c|cuda|dl|m|mvec|pthread|resolv|rt|util)\\.so)")
endif()
list(TRANSFORM late PREPEND "${prefix}/${libraryFolder}/")
file(GLOB late ${late})

set(pluginFiles)
foreach(plugin IN LISTS plugins)
    cmake_path(GET plugin PARENT_PATH kind)
    list(APPEND pluginFiles "${prefix}/${pluginFolder}/${plugin}")
    file(INSTALL "${prefix}/${pluginFolder}/${plugin}" DESTINATION "${root}/lib/qt6/plugins/${kind}")
endforeach()

file(GET_RUNTIME_DEPENDENCIES
    EXECUTABLES ${programs}
    MODULES ${pluginFiles} ${late}
    DIRECTORIES ${searched}
    PRE_EXCLUDE_REGEXES ${systemNames}
    POST_EXCLUDE_REGEXES ${systemLibraries}
    RESOLVED_DEPENDENCIES_VAR libraries
    CONFLICTING_DEPENDENCIES_PREFIX twice)
# One that was found in several places is the environment's.
list(TRANSFORM twice_FILENAMES PREPEND "${prefix}/${libraryFolder}/")
list(APPEND libraries ${twice_FILENAMES} ${late})
file(INSTALL ${libraries} DESTINATION "${root}/${libraryFolder}" FOLLOW_SYMLINK_CHAIN USE_SOURCE_PERMISSIONS)

if(CMAKE_HOST_WIN32)
    if(NOT EXISTS "${root}/bin/vcruntime140.dll")
        message(FATAL_ERROR "MSVC's runtime is not beside the programs; build them with run.cmd.")
    endif()
    foreach(needed IN ITEMS mkl_rt*.dll libomp.dll)
        file(GLOB found "${prefix}/bin/${needed}")
        if(NOT found)
            message(FATAL_ERROR "The environment has no ${needed}, without which no program would start.")
        endif()
    endforeach()
else()
    set(font "${prefix}/fonts/DejaVuSans.ttf")
    file(INSTALL "${font}" DESTINATION "${root}/share/headroom/fonts")
    # The compiler adds the environment's folder to the search path by itself.
    foreach(program IN LISTS programs)
        cmake_path(GET program FILENAME name)
        file(RPATH_SET FILE "${root}/bin/${name}" NEW_RPATH "$ORIGIN/../lib")
    endforeach()
endif()

# Two are compiled in, and FreeType's licence is in another package than its library.
headroom_write_notices("${root}/licences" "${prefix}"
    FILES ${libraries} ${pluginFiles} ${font}
    PACKAGES cli11 nlohmann_json freetype)
