# Comparisons with the Python libraries. `./run check-full` names their interpreter in HEADROOM_PYTHON.
if(UNIX)
    headroom_neural_objects(reference_outputs ../neural/reference_outputs.cpp)
    headroom_program(test-reference-outputs LINKS headroom_reference_outputs)

    add_test(NAME reference
        COMMAND sh -c [[exec "${HEADROOM_PYTHON:-python3}" -B -m unittest --verbose]]
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(reference PROPERTIES LABELS full TIMEOUT 7200
        ENVIRONMENT "HEADROOM_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endif()
