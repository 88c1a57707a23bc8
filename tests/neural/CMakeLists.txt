# Only a library is compiled with the same flags as the precompiled header.
function(headroom_neural_objects name)
    add_library(headroom_${name} OBJECT ${ARGN})
    target_link_libraries(headroom_${name} PUBLIC headroom::neural)
    target_precompile_headers(headroom_${name} REUSE_FROM headroom_neural)
endfunction()

# The cases include LibTorch and the driver includes Qt Test; no file may include both.
headroom_neural_objects(neural_cases
    card_cases.cpp
    catalogue_cases.cpp
    export_cases.cpp
    fault_cases.cpp
    head_cases.cpp
    kernel_cases.cpp
    learner_cases.cpp
    model_cases.cpp
    prediction_cases.cpp
    saving_cases.cpp
    simulated_card.cpp
    trainer_cases.cpp)
headroom_test(neural LINKS headroom_neural_cases)

headroom_neural_objects(gpu_check gpu_check.cpp)
headroom_program(test-gpu LINKS headroom_gpu_check)
add_test(NAME gpu COMMAND test-gpu)
set_tests_properties(gpu PROPERTIES SKIP_RETURN_CODE 77)
add_custom_target(gpu-check COMMAND test-gpu USES_TERMINAL)
