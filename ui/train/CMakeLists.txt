headroom_library(ui_train AUTOMOC
    SOURCES run_view.cpp settings_form.cpp train_page.cpp
    PUBLIC headroom::commands headroom::ui_widgets)
