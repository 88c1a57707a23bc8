# Only a library is compiled with the same flags as the precompiled header.
function(headroom_neural_objects name)
    add_library(headroom_${name} OBJECT ${ARGN})
    target_link_libraries(headroom_${name} PUBLIC headroom::neural)
    target_precompile_headers(headroom_${name} REUSE_FROM headroom_neural)
endfunction()

if(TARGET torch_cuda)
    set(card_backend card/backend_absent.cpp)
else()
    set(card_backend card/backend.cpp)
endif()
headroom_neural_objects(simulated_card
    ${card_backend}
    card/kernels.cpp
    card/ledger.cpp
    card/memory.cpp
    simulated_card.cpp
    step_counts.cpp)
headroom_unity_build(headroom_simulated_card)

headroom_program(card-counts SOURCES card_counts.cpp LINKS headroom_simulated_card)

headroom_neural_objects(card_report card_report.cpp)

# The cases include LibTorch and the driver includes Qt Test; no file may include both.
headroom_neural_objects(neural_cases
    card_cases.cpp
    catalogue_cases.cpp
    detector_cases.cpp
    detr_cases.cpp
    export_cases.cpp
    fault_cases.cpp
    head_cases.cpp
    kernel_cases.cpp
    learner_cases.cpp
    model_cases.cpp
    mode_cases.cpp
    prediction_cases.cpp
    real_data_cases.cpp
    saving_cases.cpp
    segmenter_cases.cpp
    traffic_cases.cpp
    trainer_cases.cpp)
headroom_test(neural STANDALONE LINKS headroom_neural_cases headroom_card_report headroom_simulated_card)
# It takes as long as all the others together, so it starts first.
set_tests_properties(neural PROPERTIES TIMEOUT 2400 COST 100)

headroom_neural_objects(gpu_check gpu_check.cpp)
headroom_program(test-gpu LINKS headroom_gpu_check headroom_card_report)
add_test(NAME gpu COMMAND test-gpu)
set_tests_properties(gpu PROPERTIES SKIP_RETURN_CODE 77)
include(GpuCheckTarget.cmake)
