headroom_library(ui_widgets AUTOMOC
    SOURCES
        background_task.cpp
        banner.cpp
        bar_chart.cpp
        chart.cpp
        controls.cpp
        engine_text.cpp
        gallery.cpp
        outline.cpp
        picture.cpp
        picture_cache.cpp
        series.cpp
        task_indicator.cpp
        theme.cpp
    PUBLIC headroom::dataset Qt6::Widgets
    PRIVATE headroom::imaging qcustomplot)
