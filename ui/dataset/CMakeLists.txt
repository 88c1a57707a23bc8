headroom_library(ui_dataset AUTOMOC
    SOURCES dataset_page.cpp image_list_model.cpp image_view.cpp import_dialog.cpp labelled_picture.cpp
    PUBLIC headroom::commands headroom::ui_widgets
    PRIVATE headroom::imaging)
