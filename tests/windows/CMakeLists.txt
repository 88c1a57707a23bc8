if(LINUX)
    add_test(NAME wine
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/under_wine.sh" "${PROJECT_VERSION}")
    set_tests_properties(wine PROPERTIES LABELS full SKIP_RETURN_CODE 77)

    # A path converts to a string on Linux only.
    set(planted "${CMAKE_CURRENT_BINARY_DIR}/planted.cpp")
    file(CONFIGURE OUTPUT "${planted}" CONTENT [[
#include "engine/core/path.h"
std::string nameOf(const headroom::Path& path) { std::string s = path; return s; }
]])
    add_test(NAME check-windows COMMAND "${PROJECT_SOURCE_DIR}/run" check-windows "${planted}")
    set_tests_properties(check-windows PROPERTIES LABELS full
        PASS_REGULAR_EXPRESSION "error: conversion from .*1 with errors")
endif()
