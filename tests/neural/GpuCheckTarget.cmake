# The target `gpu-check`: times PyTorch, if there is a Python, and then runs test-gpu.
set(peer_speed "${PROJECT_BINARY_DIR}/pytorch-speed.txt")
find_program(HEADROOM_PYTHON NAMES python3 python DOC "A Python with PyTorch, for gpu-check")
if(HEADROOM_PYTHON)
    set(time_peer COMMAND "${HEADROOM_PYTHON}" -B
        "${PROJECT_SOURCE_DIR}/tests/benchmarks/peers/pytorch_on_card.py" "${peer_speed}")
endif()
add_custom_target(gpu-check
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${peer_speed}"
    ${time_peer}
    COMMAND test-gpu "${PROJECT_BINARY_DIR}/gpu-check.json" "${peer_speed}"
    USES_TERMINAL VERBATIM)
