# Comparisons with the Python libraries. `./run check-full` names their interpreter in HEADROOM_PYTHON.
if(UNIX)
    headroom_neural_objects(reference_outputs ../neural/reference_outputs.cpp)
    headroom_program(test-reference-outputs LINKS headroom_reference_outputs)
    headroom_program(time-segmenting SOURCES time_segmenting.cpp LINKS headroom::commands Qt6::Core)

    function(headroom_reference_test name)
        add_test(NAME reference-${name}
            COMMAND sh -c [[exec "${HEADROOM_PYTHON:-python3}" -B -m unittest --verbose "$@"]] sh ${ARGN}
            WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
        set_tests_properties(reference-${name} PROPERTIES LABELS full TIMEOUT 1800
            ENVIRONMENT "HEADROOM_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
    endfunction()

    headroom_reference_test(networks test_backbones test_region_heads test_transformers)
    headroom_reference_test(labels test_exports)
    headroom_reference_test(sam test_sam)
    headroom_reference_test(semantic test_semantic)
    headroom_reference_test(onnx-tasks test_task_samples)
    headroom_reference_test(onnx-models test_onnx -k every_model)
    headroom_reference_test(onnx-uses test_onnx -k ready_made -k samples -k opencv)
endif()
