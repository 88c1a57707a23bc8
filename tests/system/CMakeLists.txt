headroom_test(layout)
headroom_test(cli)
headroom_test(loop)
headroom_test(model_export LINKS headroom::onnx)
headroom_test(installation)
headroom_test(released)
headroom_test(real_data)
headroom_test(accuracy FULL)
# These watch the worker through /proc.
if(LINUX)
    headroom_test(budget)
    headroom_test(conformance FULL)
    headroom_test(interruption)
    headroom_test(recovery)

    add_test(NAME package COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh"
        "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}" "${QT6_INSTALL_PREFIX}")
    set_tests_properties(package PROPERTIES LABELS full SKIP_RETURN_CODE 77)
endif()

foreach(reader IN ITEMS test-layout test-released)
    target_compile_definitions(${reader} PRIVATE HEADROOM_SOURCE="${PROJECT_SOURCE_DIR}")
endforeach()
