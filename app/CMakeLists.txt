add_library(headroom_worker_main OBJECT worker/inbox.cpp worker/main.cpp)
target_link_libraries(headroom_worker_main PUBLIC headroom::neural)
headroom_unity_build(headroom_worker_main)
headroom_program(headroom-worker LINKS headroom_worker_main)

headroom_program(headroom-video SOURCES video/main.cpp LINKS headroom::imaging opencv_imgproc opencv_videoio Qt6::Core)

headroom_program(headroom
    SOURCES
        cli/checking_commands.cpp
        cli/command.cpp
        cli/console.cpp
        cli/dataset_commands.cpp
        cli/editing_commands.cpp
        cli/export_commands.cpp
        cli/import_command.cpp
        cli/predict_command.cpp
        cli/prediction_commands.cpp
        cli/machine_commands.cpp
        cli/main.cpp
        cli/planning_commands.cpp
        cli/run_commands.cpp
        cli/segment_command.cpp
        cli/training_commands.cpp
    LINKS headroom::commands CLI11::CLI11 Qt6::Core)
headroom_unity_build(headroom)
headroom_optimise_lightly(headroom)

headroom_program(headroom-gui SOURCES gui/main.cpp LINKS headroom::ui_shell Qt6::Svg)
set_target_properties(headroom-gui PROPERTIES WIN32_EXECUTABLE ON)

add_custom_target(programs DEPENDS headroom headroom-gui headroom-video headroom-worker)
