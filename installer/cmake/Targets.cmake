add_library(headroom_flags INTERFACE)
target_include_directories(headroom_flags INTERFACE "${PROJECT_SOURCE_DIR}")
if(MSVC)
    target_compile_options(headroom_flags INTERFACE /W4 /utf-8 /permissive- /bigobj /Zc:preprocessor)
    target_compile_definitions(headroom_flags INTERFACE NOMINMAX WIN32_LEAN_AND_MEAN)
    # The 8 MiB that threads have on Linux, in place of one. They are only reserved.
    target_link_options(headroom_flags INTERFACE /STACK:8388608)
else()
    # Designated initialisers leave members to their defaults on purpose.
    target_compile_options(headroom_flags INTERFACE
        -Wall -Wextra -Wpedantic $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local> -Wnon-virtual-dtor
        -Woverloaded-virtual -Wno-missing-field-initializers)
endif()

# Declares the static library headroom::<name> of one folder.
function(headroom_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "AUTOMOC" "" "SOURCES;PUBLIC;PRIVATE")
    add_library(headroom_${name} STATIC ${arg_SOURCES})
    add_library(headroom::${name} ALIAS headroom_${name})
    target_link_libraries(headroom_${name} PUBLIC headroom_flags ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    set_target_properties(headroom_${name} PROPERTIES AUTOMOC ${arg_AUTOMOC})
endfunction()

if(WIN32)
    enable_language(RC)
    configure_file(resources/windows.rc.in windows.rc @ONLY)
    # The resource compiler reads its file in the system's code page, so that must hold no path.
    configure_file(resources/icons/headroom.ico headroom.ico COPYONLY)
endif()

# Declares a program. On Windows it has an icon, a version, UTF-8 and long paths.
function(headroom_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE headroom_flags ${arg_LINKS})
    if(WIN32)
        target_sources(${name} PRIVATE
            "${PROJECT_SOURCE_DIR}/engine/system/startup_windows.cpp"
            "${PROJECT_SOURCE_DIR}/resources/windows.manifest" "${PROJECT_BINARY_DIR}/windows.rc")
    endif()
endfunction()

# Compiles each folder of a target's sources as one unit. Even with a precompiled header, a file
# spends most of its time on LibTorch's templates. Names must then be unique within a folder.
function(headroom_unity_by_folder target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE name)
        cmake_path(GET name PARENT_PATH folder)
        if(folder MATCHES "/neural")
            string(MAKE_C_IDENTIFIER "${folder}" group)
            set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
        endif()
    endforeach()
endfunction()
