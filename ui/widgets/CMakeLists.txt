headroom_library(ui_widgets AUTOMOC
    SOURCES background_task.cpp banner.cpp live_chart.cpp theme.cpp
    PUBLIC headroom::core Qt6::Widgets
    PRIVATE headroom::imaging qcustomplot)
