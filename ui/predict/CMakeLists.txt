headroom_library(ui_predict AUTOMOC LIGHTLY_OPTIMISED
    SOURCES count_panel.cpp frame_view.cpp player.cpp predict_page.cpp prediction_results.cpp
    PUBLIC headroom::ui_annotate
    PRIVATE headroom::imaging)
