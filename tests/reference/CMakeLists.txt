# Comparisons with the Python libraries. `./run check-full` names their interpreter in HEADROOM_PYTHON.
if(UNIX)
    # Only a library is compiled with the same flags as the precompiled header.
    add_library(headroom_backbone_features OBJECT ../neural/backbone_features.cpp)
    target_link_libraries(headroom_backbone_features PUBLIC headroom::neural)
    target_precompile_headers(headroom_backbone_features REUSE_FROM headroom_neural)
    headroom_program(test-backbone-features LINKS headroom_backbone_features)

    add_test(NAME reference
        COMMAND sh -c [[exec "${HEADROOM_PYTHON:-python3}" "$@"]] -
            "${CMAKE_CURRENT_SOURCE_DIR}/compare.py" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
    set_tests_properties(reference PROPERTIES LABELS full)
endif()
