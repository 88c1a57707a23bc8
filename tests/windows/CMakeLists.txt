if(LINUX)
    add_test(NAME wine
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/under_wine.sh" "${PROJECT_VERSION}")
    set_tests_properties(wine PROPERTIES LABELS full SKIP_RETURN_CODE 77)
endif()
