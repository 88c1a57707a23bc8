# Comparisons with the Python libraries. `./run check-full` names their interpreter in HEADROOM_PYTHON.
if(UNIX)
    headroom_neural_objects(backbone_features ../neural/backbone_features.cpp)
    headroom_program(test-backbone-features LINKS headroom_backbone_features)

    add_test(NAME reference
        COMMAND sh -c [[exec "${HEADROOM_PYTHON:-python3}" "$@"]] -
            "${CMAKE_CURRENT_SOURCE_DIR}/compare.py" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
    set_tests_properties(reference PROPERTIES LABELS full)
endif()
