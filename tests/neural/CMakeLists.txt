# The cases include LibTorch and the driver includes Qt Test; no file may include both.
add_library(headroom_neural_cases OBJECT learner_cases.cpp model_cases.cpp trainer_cases.cpp)
target_link_libraries(headroom_neural_cases PUBLIC headroom::neural)
target_precompile_headers(headroom_neural_cases REUSE_FROM headroom_neural)

headroom_test(neural LINKS headroom_neural_cases)
