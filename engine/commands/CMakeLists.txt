headroom_library(commands
    SOURCES
        backup.cpp
        checking.cpp
        checkpoints.cpp
        cuda_archive.cpp
        datasets.cpp
        detecting.cpp
        devices.cpp
        editing.cpp
        export/companion.cpp
        export/model_card.cpp
        export/verification.cpp
        exporting.cpp
        image_files.cpp
        importing.cpp
        inference.cpp
        inspection.cpp
        lineage.cpp
        outlook.cpp
        planning.cpp
        profiles.cpp
        run_setup.cpp
        runs.cpp
        sample.cpp
        self_test.cpp
        suggesting.cpp
        supervision.cpp
        training.cpp
        weights.cpp
    PUBLIC headroom::formats headroom::jobs headroom::loader headroom::metrics headroom::options headroom::project
    PRIVATE headroom::imaging headroom::weights Qt6::Core)

set(sample_folder "${PROJECT_SOURCE_DIR}/resources/samples")
qt_add_resources(headroom_commands samples PREFIX /samples BASE "${sample_folder}"
    FILES "${sample_folder}/predict.py" "${sample_folder}/predict.cpp" "${sample_folder}/Predict.cs")
