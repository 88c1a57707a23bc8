headroom_library(commands LIGHTLY_OPTIMISED
    SOURCES
        dataset/check.cpp
        dataset/image_files.cpp
        dataset/import.cpp
        dataset/known_images.cpp
        export/companion_folder.cpp
        export/export_model.cpp
        export/model_card.cpp
        export/verification.cpp
        machine/cuda_archive.cpp
        machine/devices.cpp
        machine/diagnostics.cpp
        machine/self_test.cpp
        prediction/keep_frame.cpp
        prediction/model_lookup.cpp
        prediction/predict.cpp
        prediction/prediction_session.cpp
        prediction/quick_model.cpp
        prediction/result_files.cpp
        prediction/result_filter.cpp
        prediction/result_log.cpp
        prediction/result_tables.cpp
        prediction/segment.cpp
        prediction/suggest.cpp
        project/backup.cpp
        project/contents.cpp
        project/editing.cpp
        project/sample_project.cpp
        review/compare.cpp
        review/evaluate.cpp
        review/next_steps.cpp
        runs/checkpoints.cpp
        runs/lineage.cpp
        runs/runs.cpp
        runs/weights.cpp
        runs/run_queue.cpp
        training/first_look.cpp
        training/plan_preview.cpp
        training/planning.cpp
        training/profiles.cpp
        training/run_setup.cpp
        training/supervision.cpp
        training/training.cpp
    UNITS prediction review
    PUBLIC headroom::formats headroom::jobs headroom::loader headroom::metrics headroom::options headroom::project
    PRIVATE headroom::imaging headroom::weights Qt6::Core)

set(sample_folder "${PROJECT_SOURCE_DIR}/resources/samples")
qt_add_resources(headroom_commands samples PREFIX /samples BASE "${sample_folder}"
    FILES "${sample_folder}/predict.py" "${sample_folder}/predict.cpp" "${sample_folder}/Predict.cs"
        "${sample_folder}/segment.py" "${sample_folder}/segment.cpp" "${sample_folder}/Segment.cs")
