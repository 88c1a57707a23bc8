# gpu-check on its own, for a machine that has nothing but PyTorch, CMake and CUDA's toolkit.
if(NOT Torch_DIR AND NOT CMAKE_PREFIX_PATH)
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    execute_process(COMMAND "${Python3_EXECUTABLE}" -c "import torch; print(torch.utils.cmake_prefix_path)"
        OUTPUT_VARIABLE CMAKE_PREFIX_PATH OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()
find_package(Threads REQUIRED)
find_package(Torch REQUIRED)
include(engine/neural/portable.cmake)

headroom_program(test-gpu
    SOURCES
        ${portable_neural_sources}
        engine/catalogue/catalogue.cpp
        engine/catalogue/coco_classes.cpp
        engine/core/error.cpp
        engine/allocator/address_ranges.cpp
        $<IF:$<PLATFORM_ID:Windows>,engine/system/memory_windows.cpp,engine/system/memory_linux.cpp>
        $<IF:$<PLATFORM_ID:Windows>,engine/system/platform_windows.cpp,engine/system/platform_linux.cpp>
        $<$<PLATFORM_ID:Linux>:engine/system/control_group.cpp>
        engine/allocator/page_pool.cpp
        engine/core/random.cpp
        engine/core/task_thread.cpp
        engine/core/units.cpp
        engine/dataset/skeleton.cpp
        engine/geometry/label_map.cpp
        engine/postprocessing/label_maps.cpp
        engine/geometry/linear_assignment.cpp
        engine/postprocessing/overlap_index.cpp
        engine/postprocessing/nms.cpp
        engine/geometry/mask.cpp
        engine/geometry/polygon.cpp
        engine/geometry/rasterising.cpp
        engine/geometry/rotated_box.cpp
        engine/geometry/run_lengths.cpp
        engine/geometry/shape.cpp
        engine/geometry/transform.cpp
        engine/options/settings.cpp
        engine/planning/forecast.cpp
        engine/planning/governor.cpp
        engine/planning/plan.cpp
        engine/planning/planner.cpp
        engine/planning/profile.cpp
        tests/neural/card_report.cpp
        tests/neural/gpu_check.cpp
    LINKS torch Threads::Threads $<$<PLATFORM_ID:Windows>:psapi> $<$<PLATFORM_ID:Windows>:dxgi>)
headroom_unity_build(test-gpu neural ${portable_neural_units} tests)
target_precompile_headers(test-gpu PRIVATE engine/neural/torch.h)
target_link_options(test-gpu PRIVATE ${portable_neural_link_options})
include(tests/neural/GpuCheckTarget.cmake)
