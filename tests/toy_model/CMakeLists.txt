# A worker and a test that each have one more model than the product. They are in a folder of their
# own, since a program looks for its worker beside itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/toy")

headroom_neural_objects(toy_model toy_model.cpp)
headroom_program(toy-worker SOURCES catalogue_row.cpp LINKS headroom_worker_main headroom_toy_model)
set_target_properties(toy-worker PROPERTIES OUTPUT_NAME headroom-worker)

headroom_test(toy_model STANDALONE SOURCES catalogue_row.cpp toy_model_test.cpp)
add_dependencies(test-toy_model toy-worker)
